"""A market as a Golem on a chain sees it: with that chain's conditions, and on a devnet with the chain in tow."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Final

from golem.assembly.wrappers.relaying import RelayedMarket
from golem.core.calendar import DAY_S, HOUR_S
from golem.core.charter import Charter
from golem.core.conditions import Conditions, Deal, Observation
from golem.core.errors import VenueUnavailable
from golem.core.ports import Market
from golem.core.trading.orders import Order
from golem.venues.chain.lookout import Lookout
from golem.venues.devnet.tide import Tide
from golem.venues.paper import Prices

SHOWN_EVERY_S: Final = 1.0  # by the wall clock, so that a devnet keeps up with a run that is slow enough to watch


class ChainMarket(RelayedMarket[Market]):
    def __init__(self, market: Market, lookout: Lookout) -> None:
        super().__init__(market)
        self._lookout = lookout
        self._conditions: Conditions | None = None
        self._read_for_s: int | None = None

    def observe(self, after_s: int | None) -> Observation | None:
        """Conditions go with candles, so they are read once for each, and left out if the node does not answer."""
        if (seen := self._market.observe(after_s)) is None:
            return None
        if seen.candles and seen.candles[-1].time_s != self._read_for_s:
            self._conditions = None
            with suppress(VenueUnavailable):
                self._conditions = self._lookout.conditions(seen.candles[-1].close)
                self._read_for_s = seen.candles[-1].time_s
        seen.conditions = self._conditions
        return seen


class RehearsedMarket(ChainMarket):
    """The devnet's price and clock are moved to the market's before each order, and now and then between them.

    A move takes some hundred times as long as a tick, so only a strategy that earns on the chain gets one an hour.
    """

    def __init__(
        self, market: Market, lookout: Lookout, prices: Prices, tide: Callable[[], Tide], charter: Charter
    ) -> None:
        super().__init__(market, lookout)
        self._prices, self._open_tide = prices, tide
        self._every_s = HOUR_S if charter.strategy.uses else DAY_S
        self._is_replay = charter.market.is_replay
        self._at_s: int | None = None
        self._shown = 0.0

    def observe(self, after_s: int | None) -> Observation | None:
        """While the devnet does not answer, a replay waits for it."""
        if (seen := self._market.observe(after_s)) is None:
            return None
        is_due = self._at_s is None or seen.now_s >= self._at_s + self._every_s
        if seen.span and (is_due or time.monotonic() >= self._shown + SHOWN_EVERY_S):
            try:
                self._move(seen.span.close, seen.now_s)
                self._conditions = self._lookout.conditions(seen.span.close)
            except VenueUnavailable:
                self._at_s = None
                if self._is_replay:
                    raise
        seen.conditions = self._conditions
        return seen

    def deal_for(self, order: Order) -> Deal:
        deal = self._prices.deal_for(order)
        self._move(deal.price, deal.time_s)
        return deal

    @cached_property
    def _tide(self) -> Tide:
        return self._open_tide()

    def _move(self, price: float, time_s: int) -> None:
        """A live market's time passes on the devnet by itself."""
        since_s = time_s if self._at_s is None else self._at_s
        self._tide.move(price, max(0, time_s - since_s) if self._is_replay else 0)
        self._at_s, self._shown = max(time_s, since_s), time.monotonic()
