"""A strategy that buys whenever it holds nothing, so that a test always has a position at stake."""

from golem.strategies import Buy, Exits, Strategy, param


class Holder(Strategy):
    usd = param(1_000.0, low=0)
    stop = param(0.10, low=0.01, high=1)

    def on_candle(self, view):
        return Buy(usd=self.usd) if self.usd and not view.holding else None

    @property
    def exits(self):
        return Exits(stop_loss=self.stop)

    def objection(self):
        return "13 is unlucky" if self.usd == 13 else None
