"""Lending and providing liquidity: from an intent to the orders that it takes, one after another."""

from contextlib import suppress
from typing import Final

from golem.core import bounds
from golem.core.errors import VenueUnavailable
from golem.core.life import Life
from golem.core.money import exact, share_of, to_micros, units_for, worth_micros
from golem.core.trading import execution, exits
from golem.core.trading.book import Opening, Release
from golem.core.trading.cage.state import Spend
from golem.core.trading.entering import admit, held_units
from golem.core.trading.intents import CloseRange, OpenRange, Supply, Withdraw
from golem.core.trading.orders import OpenOrder, Side
from golem.core.trading.stakes import LENT, POOLED, Deposit, Liquidity, Range, range_around

OPENING_LIFE_S: Final = 15 * 60  # by then the price that it was asked at means nothing
LONGEST_WAIT_S: Final = 15 * 60  # between two tries to close a stake
_COIN_MARGIN: Final = 0.998  # a range is given slightly too few coins, so that what is left over is cash
_LEGS: Final = 4  # close, swap, open, and a look at how that went


def act_on(life: Life, intent: Supply | Withdraw | OpenRange | CloseRange) -> None:
    book = life.state.estate.book
    match intent:
        case Supply():
            _supply(life, intent)
        case OpenRange():
            _open_range(life, intent)
        case Withdraw() if stake := book.stakes.get(LENT):
            release(life, LENT, Release(intent.reason, stake.shares - share_of(stake.shares, intent.fraction)))
        case CloseRange():
            book.opening = None
            release(life, POOLED, Release(intent.reason, sells=True))
    pursue(life)


def release(life: Life, key: str, wish: Release) -> None:
    """Of two wishes, the one that keeps less stands."""
    book = life.state.estate.book
    if key in book.stakes:
        standing = book.releases.setdefault(key, wish)
        standing.keep_shares, standing.sells = min(standing.keep_shares, wish.keep_shares), standing.sells or wish.sells


def release_all(life: Life, reason: str) -> None:
    book = life.state.estate.book
    book.call_off_entries()
    for key in book.stakes:
        release(life, key, Release(reason, sells=True))


def see_through(life: Life) -> None:
    """Take every leg that can be taken now. Run again from any of its commits, it does what is left."""
    estate = life.state.estate
    estate.now_s = life.ports.market.clock_s(estate.now_s)
    for _ in range(_LEGS):
        if estate.book.orders:
            execution.resolve(life, estate.now_s)
        if not (pursue(life) or exits.pursue_exit(life)):
            return
        execution.dispatch(life)


def pursue(life: Life) -> bool:
    """Place the next order that a stake needs, if none is on its way. Returns whether one was placed."""
    book = life.state.estate.book
    if book.orders:
        return False
    return any(pursue_release(life, key) for key in (LENT, POOLED)) or _pursue_opening(life)


def appraise(life: Life) -> None:
    """A venue that does not answer leaves the last figures standing."""
    estate, yields = life.state.estate, life.ports.yields
    if yields is None or estate.book.orders:  # a stake that is being closed has no earnings to speak of
        return
    with suppress(VenueUnavailable):
        for stake in estate.book.stakes.values():
            earned = yields.earnings(stake, estate.now_s)
            if isinstance(stake, Deposit):
                stake.index = earned.index
            else:
                stake.fee_micros, stake.fee_units = earned.micros, earned.units


def _wanted_micros(life: Life, intent: Supply | OpenRange, pot_micros: int) -> int:
    wanted = share_of(pot_micros, intent.fraction) if intent.usd is None else to_micros(intent.usd)
    return share_of(wanted, life.state.estate.mandate.risk_scale)


def _supply(life: Life, intent: Supply) -> None:
    estate = life.state.estate
    book = estate.book
    lent = book.stakes[LENT].value_micros(0) if LENT in book.stakes else 0
    lent += sum(open_.order.amount for open_ in book.orders if open_.order.side is Side.SUPPLY)
    busy = "a withdrawal was still under way" if LENT in book.releases else None
    wanted = _wanted_micros(life, intent, book.free_micros)
    if micros := admit(life, Side.SUPPLY, wanted, book.free_micros, lent, busy):
        open_ = _place(life, Side.SUPPLY, micros, intent.reason)
        estate.cage.spends.append(Spend(open_.order.id, estate.now_s, micros, rebalance=False))


def _open_range(life: Life, intent: OpenRange) -> None:
    estate = life.state.estate
    book, price = estate.book, estate.price or 0.0
    own = worth_micros(held_units(life), exact(price)) + (book.pool.value_micros(price) if book.pool else 0)
    busy = "its range was still being changed" if book.opening or POOLED in book.releases or book.exit else None
    pot, moves = book.free_micros + own, book.pool is not None
    if micros := admit(life, Side.OPEN_RANGE, _wanted_micros(life, intent, pot), pot, 0, busy, rebalance=moves):
        release(life, POOLED, Release(intent.reason))
        reserved = max(0, micros - own)
        book.opening = Opening(micros, reserved, intent.width, intent.fee_tier, intent.reason, estate.now_s)
        estate.cage.spends.append(Spend(f"range/{life.state.orders_placed}", estate.now_s, micros, moves))


def pursue_release(life: Life, key: str) -> bool:
    estate = life.state.estate
    book = estate.book
    if (wish := book.releases.get(key)) is None:
        return False
    stake = book.stakes.get(key)
    if stake is None or stake.shares <= wish.keep_shares:
        if book.releases.pop(key).refusals >= bounds.SETTLEMENT_TRIES and not life.state.death:
            life.alert("stuck_exit", "What could not be taken back has come back.", "info")
        return False
    wait_s = 0 if wish.tried_s is None else min(LONGEST_WAIT_S, 2 ** min(wish.refusals, 10))
    if estate.now_s < (wish.tried_s or 0) + wait_s:
        return False
    if wish.refusals == bounds.SETTLEMENT_TRIES:
        what = "A withdrawal" if key == LENT else "Closing the range"
        life.alert("stuck_exit", f"{what} keeps being refused ({wish.last_refusal}). Still trying.", "urgent")
    slippage = exits.widened_slippage_ppm(life, wish.refusals)
    if isinstance(stake, Liquidity):
        execution.place(life, Side.CLOSE_RANGE, stake.shares, slippage, wish.reason, closing=stake)
    else:
        _place(life, Side.REDEEM, stake.shares - wish.keep_shares, wish.reason)
    wish.tried_s = estate.now_s
    return True


def _pursue_opening(life: Life) -> bool:
    estate = life.state.estate
    book, opening = estate.book, estate.book.opening
    if opening is None:
        return False
    if estate.now_s > opening.asked_s + OPENING_LIFE_S:
        book.opening = None
        life.alert("range", "Opening the range took too long, and was given up. Coins that it holds have a stop.")
        return False
    if book.pool or book.exit or not estate.price:
        return False
    opening.range = opening.range or range_around(estate.price, opening.width, opening.fee_ppm)
    price, least = exact(estate.price), life.charter.terms.min_order_micros
    wanted = share_of(opening.micros, opening.range.coin_share(estate.price) * _COIN_MARGIN)
    held = worth_micros(held_units(life), price)
    cash = book.free_micros + opening.reserved_micros
    swapped, opening.swapped = opening.swapped, True
    if not swapped and (micros := min(wanted - held, cash)) >= least:
        opening.reserved_micros = max(0, opening.reserved_micros - micros)
        _place(life, Side.BUY, micros, opening.reason)
    elif not swapped and held - wanted >= least:
        units = units_for(held - wanted, price)
        _place(life, Side.SELL, units - units % life.charter.terms.lot_units, opening.reason)
    else:
        book.opening = None
        micros = min(cash, opening.micros - min(held, wanted))
        _place(life, Side.OPEN_RANGE, micros, opening.reason, opening.range, held_units(life))
    return True


def _place(life: Life, side: Side, amount: int, reason: str, span: Range | None = None, units: int = 0) -> OpenOrder:
    open_ = execution.place(life, side, amount, exits.slippage_ppm(life), reason, span=span, units=units)
    open_.regime = "" if life.charter.plain else life.state.estate.senses.regime.label
    return open_
