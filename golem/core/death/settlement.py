"""Turning positions into cash at death, and saying plainly what could not be."""

from math import inf

from golem.core import bounds
from golem.core.bardo import BardoManifest, Deferred
from golem.core.calendar import iso
from golem.core.chain.following import REVOKED
from golem.core.death.record import Bequest, Death, Leftover
from golem.core.life import Life
from golem.core.money import CASH, MICROS, UNITS, decimal_text, exact, to_usd, worth_micros
from golem.core.state import Estate
from golem.core.trading import execution, exits, staking
from golem.core.trading.book import Exit, Release
from golem.core.trading.orders import OrderStatus, Side
from golem.core.trading.stakes import LENT, POOLED, Liquidity

KEPT = "kept at the owner's wish"
LONGEST_BACKOFF_S = 30
STALLED_ROUNDS = 4  # after which a sale that is still working is cancelled, and the rest offered anew


def backoff_s(failures: int) -> float:
    return min(LONGEST_BACKOFF_S, 0.25 * 2.0 ** min(failures, 10)) if failures else 0.0


def round_rest_s(life: Life, death: Death) -> float:
    """A venue that answers, and is only slow by nature, is not backed off from."""
    rest_s = backoff_s(death.settlement.rounds)
    book = life.state.estate.book
    is_under_way = life.ports.manner.takes_many_rounds and book.pending_ids and not book.venue_down
    return min(rest_s, bounds.PENDING_REST_S) if is_under_way else rest_s


def settle_round(life: Life, death: Death) -> bool:
    """One attempt. Returns whether settlement is over, done or given up.

    Orders end first, then the deposit is withdrawn and the range closed, and last the coins are sold, with the range's.
    """
    estate, progress = life.state.estate, death.settlement
    book = estate.book
    if life.ports.manner.sends_when_asked:
        book.call_off_entries()  # asking after an entry may sign its next transaction
    execution.resolve(life, inf)  # no candle will follow, so it waits for every fill
    book.call_off_entries()
    # A replay's clock would never expire a sale.
    if progress.rounds and progress.rounds % STALLED_ROUNDS == 0 and not life.ports.manner.mends_stalled_orders:
        for open_ in book.orders:
            open_.unwanted = open_.unwanted or open_.status is OrderStatus.WORKING
    if any(open_.unwanted for open_ in book.orders):
        execution.resolve(life, inf)
    progress.positions_total = max(progress.positions_total, len(book.held_assets))  # a last entry may have filled
    if death.bequest is Bequest.OWNER:
        book.exit, book.releases = None, {}
    elif _release_stakes(life, death) and (book.positions or book.exit):  # dust too: it may have grown enough to sell
        _sell(life, death)
    if not book.pending_ids and all(wish.refusals >= bounds.SETTLEMENT_TRIES for wish in book.wishes):
        return True
    progress.rounds += 1
    progress.waited_s += round_rest_s(life, death)
    if progress.waited_s > bounds.SETTLEMENT_PATIENCE_S:
        progress.waited_s = 0.0
        return True
    return False


def _reason(death: Death) -> str:
    return f"settlement: {death.cause.replace('_', ' ')}"


def _release_stakes(life: Life, death: Death) -> bool:
    """Returns whether the coins' turn has come. A stake that is refused does not hold up their sale."""
    estate = life.state.estate
    book = estate.book
    if not (book.stakes or book.releases):
        return True
    estate.now_s = life.ports.market.clock_s(estate.now_s)
    for key in book.stakes:
        staking.release(life, key, Release(_reason(death)))
    for key in (LENT, POOLED):
        wish = book.releases.get(key)
        if wish and not book.orders and wish.refusals < bounds.SETTLEMENT_TRIES:
            wish.tried_s = None
            if staking.pursue_release(life, key):
                execution.dispatch(life)
                execution.resolve(life, inf)
    book.releases = {key: wish for key, wish in book.releases.items() if key in book.stakes}
    return not book.orders


def _sell(life: Life, death: Death) -> None:
    estate = life.state.estate
    exits.want_exit(life, Exit(_reason(death)))
    wish = estate.book.exit
    assert wish is not None
    if wish.refusals >= bounds.SETTLEMENT_TRIES:
        return
    estate.now_s, wish.tried_s = life.ports.market.clock_s(estate.now_s), None
    if exits.pursue_exit(life):
        execution.dispatch(life)
        execution.resolve(life, inf)
        exits.pursue_exit(life)


def list_leftovers(life: Life, death: Death) -> list[Leftover]:
    estate = life.state.estate
    book, price = estate.book, exact(estate.price or 0.0)
    why, manual = _why_left(death, book.exit, "sales"), death.bequest is Bequest.CLOSE
    leftovers = [
        stake_left(estate, key, _why_left(death, book.releases.get(key), "tries"), manual) for key in book.stakes
    ]
    for held in book.positions.values():
        size, value = decimal_text(held.units, UNITS), to_usd(worth_micros(held.units, price))
        if held.is_open:
            leftovers.append(Leftover("position", held.asset, size, value, why, manual))
        else:
            leftovers.append(Leftover("dust", held.asset, size, value, "too little to sell", False))
    for open_ in book.orders:
        order, unsure = open_.order, f"the venue never said how {open_.order.side} order {open_.order.id} ended"
        if order.side.is_entry:
            leftovers.append(
                Leftover("order", CASH, decimal_text(order.amount, MICROS), to_usd(order.amount), unsure, True)
            )
        elif order.side is Side.SELL:  # a stake that is being closed is listed as a stake
            value = to_usd(worth_micros(order.amount, price))
            leftovers.append(Leftover("order", order.asset, decimal_text(order.amount, UNITS), value, unsure, True))
    for transfer in book.transfers:
        micros, kind = abs(transfer.micros), "deposit" if transfer.micros > 0 else "withdrawal"
        unsure = f"the venue never confirmed the {kind}"
        leftovers.append(Leftover("transfer", CASH, decimal_text(micros, MICROS), to_usd(micros), unsure, True))
    return leftovers


def stake_left(estate: Estate, key: str, why: str, manual: bool) -> Leftover:
    stake = estate.book.stakes[key]
    micros = stake.value_micros(estate.price or 0.0)
    if isinstance(stake, Liquidity):
        return Leftover("position", f"liquidity position, number {stake.token_id}", "1", to_usd(micros), why, manual)
    return Leftover("position", key, decimal_text(micros, MICROS), to_usd(micros), why, manual)


def _why_left(death: Death, wish: Exit | Release | None, tries: str) -> str:
    if death.bequest is Bequest.OWNER:
        return "it is in your account, since the delegation was revoked" if death.detail == REVOKED else KEPT
    if wish and wish.refusals >= bounds.SETTLEMENT_TRIES:
        return f"the venue refused {wish.refusals} {tries}: {wish.last_refusal}"
    return "the venue did not answer"


def manifest_of(life: Life, death: Death) -> BardoManifest:
    state, book = life.state, life.state.estate.book
    deferred = [
        Deferred(life.charter.network, left, "close it by hand" if left.requires_manual_close else "none")
        for left in death.settlement.leftovers
    ]
    sold = [life.charter.market.asset] if death.settlement.positions_closed else []
    time, tick = iso(state.estate.now_s), state.heartbeat.tick
    return BardoManifest(state.identity.golem_id, death.cause, time, tick, sold, book.pending_ids, deferred)
