"""A strategy on a paper book, inside a copy of its parent's cage."""

from dataclasses import replace

from golem.core.calendar import DAY_S
from golem.core.candles import Candle
from golem.core.mind.shadow import Shadow, Terms
from golem.core.offspring.state import Arm
from golem.core.ports import StrategyHost
from golem.core.trading.cage.rules import Proposal, permit
from golem.core.trading.cage.state import Spend
from golem.core.trading.intents import Buy, TargetExposure


class PaperTrader:
    """It changes `arm` as it goes, and `close` saves the rest there."""

    def __init__(self, arm: Arm, strategy: StrategyHost, terms: Terms, candle_s: int) -> None:
        self._arm, self._strategy, self._terms, self._candle_s = arm, strategy, terms, candle_s
        self._shadow = Shadow(arm.book, terms, arm.exits, arm.buys, arm.keep_units)
        arm.cage.limits = replace(terms.limits)

    def live_through(self, candle: Candle, last_close: float) -> float:
        """Returns the book's return over the candle, as if it were all sold at each close."""
        shadow, now_s = self._shadow, candle.time_s + self._candle_s
        before = shadow.value(last_close)
        shadow.live_through(candle)
        worth = shadow.value(candle.close)
        self._check_losses(worth, now_s)
        intents = self._strategy.decide(candle, candle.close, shadow.book, None)
        shadow.exits = self._strategy.moved_exits() or shadow.exits
        for intent in intents:
            waiting = len(shadow.buys)
            shadow.wish([intent], candle.close, 1.0)
            if len(shadow.buys) > waiting:
                allowed = not isinstance(intent, Buy) or intent.asset in (None, self._terms.asset)
                self._cage_last_buy(now_s, candle.close, allowed, isinstance(intent, TargetExposure))
        return worth / before - 1 if before > 0 else 0.0

    def close(self) -> None:
        arm, shadow = self._arm, self._shadow
        arm.memory = self._strategy.save()
        arm.exits, arm.buys, arm.keep_units = shadow.exits, shadow.buys, shadow.keep_units

    def _cage_last_buy(self, now_s: int, price: float, asset_allowed: bool, rebalance: bool) -> None:
        shadow, cage = self._shadow, self._arm.cage
        wanted, scheduled = shadow.buys.pop()
        nav, cage.spends = shadow.book.nav_micros(price), cage.recent_spends(now_s)
        exposure = nav - shadow.book.cash_micros + sum(micros for micros, _ in shadow.buys)
        entry = Proposal(now_s, asset_allowed, scheduled, rebalance, nav, exposure, cage.spends)
        if (micros := permit(cage, entry, wanted)[0]) >= self._terms.venue.min_order_micros:
            shadow.buys.append((micros, scheduled))
            cage.spends.append(Spend("", now_s, micros, rebalance))

    def _check_losses(self, worth: float, now_s: int) -> None:
        arm, cage = self._arm, self._arm.cage
        fall = cage.limits.max_drawdown_pct
        if fall is not None and worth <= cage.peak_of_day(now_s, worth) * (1 - fall):
            cage.drawdown_until_s, cage.peaks = now_s + DAY_S, []
        if now_s % DAY_S < self._candle_s:
            arm.day_open_usd = worth
        fall = cage.limits.daily_loss_pct
        if fall is not None and worth <= arm.day_open_usd * (1 - fall):
            cage.daily_loss_until_s = (now_s // DAY_S + 1) * DAY_S
