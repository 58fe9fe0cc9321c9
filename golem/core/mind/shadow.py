"""A paper book that follows a strategy's intents through past candles, with the real fees, stops and size limits."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace

from golem.core.candles import Candle
from golem.core.errors import StrategyFault
from golem.core.money import MICROS, PPM, UNITS, exact, share_of, to_micros, units_for, worth_micros
from golem.core.trading.book import Book
from golem.core.trading.cage.limits import Limits
from golem.core.trading.declarations import Exits
from golem.core.trading.intents import REBALANCE_BAND, Buy, Intent, OpenRange, Sell, Supply, TargetExposure
from golem.core.trading.orders import Fill, OpenOrder, Order, Side, VenueTerms
from golem.core.trading.positions import SpotPosition
from golem.core.trading.stops import highest_stop, touched


@dataclass(frozen=True, slots=True)
class Terms:
    """The cage's loss and rate limits are left out: a signal that they stop still has something to teach."""

    asset: str
    venue: VenueTerms
    limits: Limits
    risk_scale: float

    @property
    def side_cost(self) -> float:
        return (self.venue.fee_ppm + self.venue.slippage_ppm) / PPM


def has_stakes(book: Book) -> bool:
    """Held, or on their way."""
    return bool(book.stakes or book.opening)


def is_flat(book: Book) -> bool:
    return not (book.open_positions or book.orders or has_stakes(book))


def can_shadow(book: Book, uses: Sequence[str]) -> bool:
    """A shadow holds only cash and coins, so it says nothing of a strategy that lends or provides liquidity."""
    return not (uses or has_stakes(book))


def copy_of(book: Book) -> Book:
    """Without its stakes."""
    held = {asset: replace(position, lots=[*map(copy, position.lots)]) for asset, position in book.positions.items()}
    return Book(book.cash_micros, held)


def room_micros(book: Book, terms: Terms, price: float) -> int:
    """The largest entry that the cash and the limits on size allow."""
    room, limits = book.free_micros, terms.limits
    nav = book.nav_micros(price)
    exposure = nav - book.free_micros - book.staked_micros(price)  # each stake is a position of its own
    if limits.max_position_share is not None:
        room = min(room, share_of(nav, limits.max_position_share) - exposure)
    if limits.max_position_usd is not None:
        room = min(room, to_micros(limits.max_position_usd) - exposure)
    for most in (limits.max_trade_usd, limits.max_daily_usd):
        room = room if most is None else min(room, to_micros(most))
    return max(0, room)


@dataclass(slots=True)
class Shadow:
    book: Book
    terms: Terms
    exits: Exits
    buys: list[tuple[int, bool]] = field(default_factory=list)  # micros, and whether scheduled
    keep_units: int | None = None

    @property
    def units(self) -> int:
        position = self.book.positions.get(self.terms.asset)
        return position.units if position else 0

    def twin(self) -> "Shadow":
        return Shadow(copy_of(self.book), self.terms, self.exits, list(self.buys), self.keep_units)

    def value(self, price: float) -> float:
        """In dollars, if it were all sold now."""
        cash, position = self.book.cash_micros / MICROS, self.book.positions.get(self.terms.asset)
        return cash + position.units / UNITS * price * (1 - self.terms.side_cost) if position else cash

    def wish(self, intents: Sequence[Intent], price: float, factor: float) -> None:
        """`factor` is what the rules make of an entry. Orders fill at the next open."""
        for intent in intents:
            if isinstance(intent, Sell):
                self._keep(self.units - share_of(self.units, intent.fraction))
            elif isinstance(intent, Buy):
                usd = intent.usd
                wanted = share_of(self.book.cash_micros, intent.fraction) if usd is None else to_micros(usd)
                self.buy(round(wanted * self.terms.risk_scale), price, factor, intent.scheduled)
            elif isinstance(intent, TargetExposure):
                self._rebalance(intent.fraction, price, factor)
            elif isinstance(intent, Supply | OpenRange):  # of a strategy that does not declare its `uses`
                raise StrategyFault(f"It asked for {type(intent).__name__}(), and a trial on paper holds no stakes.")

    def buy(self, wanted_micros: int, price: float, factor: float, scheduled: bool = False) -> None:
        room = room_micros(self.book, self.terms, price) - sum(micros for micros, _ in self.buys)
        micros = wanted_micros if scheduled else resized(wanted_micros, room, factor)
        if (micros := min(micros, room)) >= self.terms.venue.min_order_micros:
            self.buys.append((micros, scheduled))

    def live_through(self, candle: Candle) -> bool:
        """Returns whether it then holds another amount."""
        position = self.book.positions.get(self.terms.asset)
        before = position.units if position else 0
        if self.keep_units is not None or self.buys:
            self._fill_orders(candle)
            position = self.book.positions.get(self.terms.asset)
        if position and position.guarded_units:
            stop = highest_stop(self.exits, self.terms.limits.stop_loss_pct, position)
            if touch := touched(stop, self.exits.take_profit, position, candle):
                self._sell(position.guarded_units, touch[0], candle.time_s, guarded_first=True)
                return self.units != before
        return (position.units if position else 0) != before

    def _fill_orders(self, candle: Candle) -> None:
        if self.keep_units is not None:
            self._sell(self.units - self.keep_units, candle.open, candle.time_s, guarded_first=False)
        for micros, scheduled in self.buys:
            self._fill(micros, scheduled, candle)
        self.keep_units, self.buys = None, []

    def _keep(self, units: int) -> None:
        self.keep_units = min(units, self.units if self.keep_units is None else self.keep_units)
        if not units:
            self.buys = []

    def _rebalance(self, fraction: float, price: float, factor: float) -> None:
        nav = self.book.nav_micros(price)
        held, scaled = nav - self.book.cash_micros, min(1.0, fraction * self.terms.risk_scale)
        target = round(nav * min(max(scaled, held / max(1, nav)), max(scaled, fraction)))
        if target and abs(target - held) < nav * REBALANCE_BAND:
            return
        if target > held:
            self.buy(target - held, price, factor)
        else:
            self._keep(units_for(target, exact(price)))

    def _fill(self, micros: int, scheduled: bool, candle: Candle) -> None:
        venue, asset = self.terms.venue, self.terms.asset
        price, net = exact(candle.open) * (PPM + venue.slippage_ppm) // PPM, micros * PPM // (PPM + venue.fee_ppm)
        if units := units_for(net, price):
            source = OpenOrder(Order(str(candle.time_s), Side.BUY, asset, micros, 0, 0, ""), scheduled=scheduled)
            position = self.book.positions.setdefault(asset, SpotPosition(asset))
            position.add(Fill(candle.time_s, price, units, net, micros - net), source, 0)
            self.book.cash_micros -= micros

    def _sell(self, units: int, quote: float, time_s: int, guarded_first: bool) -> None:
        if units <= 0:
            return
        venue, position = self.terms.venue, self.book.positions[self.terms.asset]
        price = exact(quote) * (PPM - venue.slippage_ppm) // PPM
        micros = worth_micros(units, price)
        self.book.cash_micros += micros - micros * venue.fee_ppm // PPM
        if units < position.units:
            position.remove(Fill(time_s, price, units, micros), "", guarded_first)
        else:
            del self.book.positions[self.terms.asset]


def resized(wanted_micros: int, room_micros: int, factor: float) -> int:
    """A cut applies to what could have been bought, or halving an entry of twice its limit would do nothing."""
    return round(min(wanted_micros, room_micros) * factor) if factor < 1 else round(wanted_micros * factor)
