"""Parents for replicants."""

from golem.markets.live import LiveMarket
from tests.stored import Live
from tests.trading_fakes import write_strategy

REPLICATING = {"allow_replication": True, "replication_budget_usd": 5, "phages_per_day": 0}

# It buys at 00:00 UTC, and sells `hours` later. Its first variant sells at 08:00, and does `{odd}` on every candle.
CLOCKWORK = """
    import time

    class Clockwork(Strategy):
        timeframe = {timeframe!r}
        hours = param(10, low=1, high=23, tunable=True)
        {more}

        def on_candle(self, view):
            if self.hours == 8:
                {odd}
            hour = (view.candle.time_s + self.candle_s) % 86_400 // 3_600
            if view.holding:
                return Sell() if hour >= self.hours else None
            return Buy(fraction=0.5) if hour == 0 else None
"""
SPARE = "a = param(10, tunable=True); b = param(10, tunable=True)"


def clockwork(folder, odd="pass", timeframe=None, more=""):
    return write_strategy(folder, CLOCKWORK.format(odd=odd, timeframe=timeframe, more=more))


class LiveParent(Live):
    """Its feed has the past candles that a replicant needs."""

    def _market(self, charter):
        return LiveMarket(self, 60, 250, lambda: self.now_s)

    def spawn(self):
        return self.run_until(lambda stored: stored.state.brood.replicants)

    def tick(self):
        tick = self.state.heartbeat.tick
        return self.run_until(lambda stored: stored.state.heartbeat.tick > tick)
