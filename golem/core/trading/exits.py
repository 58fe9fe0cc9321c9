"""Getting out: the stops, and a wish to sell that outlasts any order that fails."""

from typing import Final

from golem.core import bounds
from golem.core.candles import Candle
from golem.core.events.trading import StopHit
from golem.core.life import Life
from golem.core.money import PPM, UNITS, exact, figure, worth_micros
from golem.core.trading import execution
from golem.core.trading.book import Exit
from golem.core.trading.orders import Side, Touch
from golem.core.trading.positions import SpotPosition
from golem.core.trading.stops import stop_of as stop_of
from golem.core.trading.stops import touched

WIDENING_SLIPPAGE_PPM: Final = (5_000, 10_000, 30_000)


def slippage_ppm(life: Life) -> int:
    limit = life.state.estate.cage.limits.max_slippage_pct
    return PPM if limit is None else round(limit * PPM)


def widened_slippage_ppm(life: Life, refusals: int) -> int:
    return max(slippage_ppm(life), WIDENING_SLIPPAGE_PPM[min(refusals, 2)])


def check_stops(life: Life, position: SpotPosition, span: Candle) -> None:
    estate = life.state.estate
    if not (touch := touched(stop_of(estate, position), estate.strategy.exits.take_profit, position, span)):
        return
    price, kind = touch
    keep_units = position.units - position.dust_units - position.guarded_units
    if estate.book.exit is None or estate.book.exit.keep_units > keep_units:
        price = float(f"{price:.12g}")
        life.emit(StopHit(position.asset, kind, price, 1 - price / position.entry_price))
        want_exit(life, Exit(kind, keep_units, spare_scheduled=keep_units > 0, touch=Touch(span.time_s, price)))


def want_exit(life: Life, wish: Exit) -> None:
    """Of two wishes, the one that keeps less stands. Entries on their way would undo it, and are called off."""
    book = life.state.estate.book
    if book.exit is None or wish.keep_units < book.exit.keep_units:
        book.exit = wish
    if not wish.keep_units:
        book.call_off_buys()


def pursue_exit(life: Life) -> bool:
    """Place the next order that the standing exit needs, or end it. Returns whether an order was placed."""
    estate, terms = life.state.estate, life.charter.terms
    book, wish = estate.book, estate.book.exit
    if (
        wish is None or book.has_order(Side.SELL) or book.has_order(Side.OPEN_RANGE)
    ):  # that one has a claim on the coins
        return False
    position = book.positions.get(life.charter.market.asset)
    surplus = max(0, position.units - wish.keep_units) if position else 0
    units = surplus - surplus % terms.lot_units
    if not units or worth_micros(units, exact(estate.price or 0.0)) < terms.min_order_micros:
        if not book.has_order(Side.BUY):
            _finish(life, wish, position, surplus)
        return False
    if wish.tried_s == estate.now_s:  # one try at each price, however often a step is repeated
        return False
    if wish.refusals == bounds.SETTLEMENT_TRIES:
        life.alert("stuck_exit", f"A sale keeps being refused ({wish.last_refusal}). Still trying.", "urgent")
    execution.place(life, Side.SELL, units, widened_slippage_ppm(life, wish.refusals), wish.reason, touch=wish.touch)
    wish.tried_s, wish.touch = estate.now_s, None
    return True


def _finish(life: Life, wish: Exit, position: SpotPosition | None, surplus: int) -> None:
    life.state.estate.book.exit = None
    if wish.refusals >= bounds.SETTLEMENT_TRIES and not life.state.death:
        life.alert("stuck_exit", "The sale that kept being refused is over.", "info")
    if position and surplus > position.dust_units and (wish.spare_scheduled or not wish.keep_units):
        position.mark_dust(wish.spare_scheduled)
        size = f"{figure(position.dust_units / UNITS)} {position.asset}"
        life.alert("dust", f"{size} is too little to sell. It stays in the capital as dust.", "info")
