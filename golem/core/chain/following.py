"""Following the chain between orders: what became of each transaction, its gas, and whether trading may go on."""

from typing import Final, assert_never

from golem.core.chain.news import Standing, Turn, TxNews
from golem.core.chain.reconciling import reconcile
from golem.core.chain.state import ChainState
from golem.core.death.record import Bequest, Cause
from golem.core.errors import VenueUnavailable
from golem.core.events import transactions as told
from golem.core.events.event import Event
from golem.core.life import Life
from golem.core.money import UNITS, exact, worth_micros
from golem.core.mortality.billing import bill_gas
from golem.core.payloads import Stage
from golem.core.ports import Chain
from golem.core.trading import execution
from golem.core.trading.entering import held_units
from golem.core.trading.ledger import GAS, GAS_COIN, TANK, VALIDATORS, move
from golem.core.transitions import begin_dying, pause

REVOKED: Final = "the delegation was revoked"


def follow(life: Life, chain: Chain) -> None:
    """A running Golem's part. It may pause, and it dies if its delegation has been revoked."""
    known = state_on_chain(life)
    try:
        take_stock(life, chain)
        _note_standing(life, known, chain.standing(held_units(life)))
    except VenueUnavailable as outage:
        execution.note_outage(life, outage)
    else:
        if not life.state.estate.book.pending_ids:  # or it is for those to say
            execution.note_answer(life)
    if known.standing.revoked:
        death = begin_dying(life, Cause.OWNER_KILL, REVOKED)
        death.killed, death.bequest = True, Bequest.OWNER  # it can sell nothing now
        life.state.estate.book.call_off_entries()
    elif known.usurped:
        known.usurped = False
        if life.state.stage is not Stage.PAUSED:
            pause(life)


def take_stock(life: Life, chain: Chain) -> None:
    """Book the gas that has been paid, and compare the account with the books. May raise VenueUnavailable."""
    known = state_on_chain(life)
    while news := chain.news(known.heard):
        for item in news:
            _hear(life, known, item)
    reconcile(life, chain, known)


def state_on_chain(life: Life) -> ChainState:
    estate = life.state.estate
    estate.chain = estate.chain or ChainState()
    return estate.chain


def _hear(life: Life, known: ChainState, item: TxNews) -> None:
    known.heard = item.number
    if item.gas_wei:
        known.gas_wei -= item.gas_wei
        life.post(GAS, move(item.gas_wei, GAS_COIN, TANK, VALIDATORS), item.tx_id)
        micros = worth_micros(abs(item.gas_wei), exact(life.state.estate.price or 0.0))
        bill_gas(life, micros if item.gas_wei > 0 else -micros)
    if item.turn is Turn.USURPED:
        known.usurped = True
        message = (
            f"Something else used this Golem's key for nonce {item.nonce}, so {item.tx_id} never ran. If that was "
            "not you, the key has leaked. It pauses until golem resume; its stops go on."
        )
        life.alert("key_in_use", message, "urgent")
    elif (event := _event_of(item)) and (life.verbose or not event.routine):
        life.emit(event)


def _event_of(item: TxNews) -> Event | None:
    tx_id, tx_hash, fee = item.tx_id, item.tx_hash, item.gas_wei / UNITS
    match item.turn:
        case Turn.SIGNED:
            return told.TxSigned(tx_id, tx_hash, item.nonce)
        case Turn.SENT:
            return told.TxSent(tx_id, tx_hash)
        case Turn.MINED:
            return told.TxMined(tx_id, tx_hash, item.block)
        case Turn.CONFIRMED | Turn.CANCELLED:
            return told.TxConfirmed(tx_id, tx_hash, fee, item.turn is Turn.CANCELLED)
        case Turn.REVERTED:
            return told.TxReverted(tx_id, tx_hash, item.detail, fee)
        case Turn.REPLACED | Turn.CANCELLING:
            return told.TxReplaced(tx_id, item.replaces or tx_hash, tx_hash, item.turn is Turn.CANCELLING)
        case Turn.REORGED:
            return told.TxReorged(tx_id, tx_hash)
        case Turn.USURPED:
            return None
        case _:
            assert_never(item.turn)


def _note_standing(life: Life, known: ChainState, standing: Standing) -> None:
    before, known.standing = known.standing, standing
    if standing.revoked:
        life.alert("revoked", "Its delegation was revoked, so it dies. What it held is in your account.", "urgent")
        return
    if standing.barred and standing.barred != before.barred:
        life.alert("chain_barred", f"It opens nothing for now: {standing.barred}.", "urgent")
    elif before.barred and not standing.barred:
        life.alert("chain_barred", "It may open positions again.", "info")
    if standing.warning and standing.warning != before.warning:
        life.alert("chain_warning", f"Soon it cannot trade: {standing.warning}.")
