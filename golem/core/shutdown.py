"""What a Golem does as its worker stops. A restart is not a death: only what is in danger is sold."""

from golem.core.bardo import BardoManifest, Deferred
from golem.core.calendar import iso
from golem.core.death.record import Bequest, Leftover
from golem.core.death.settlement import manifest_of, stake_left
from golem.core.events.living import ShutDown
from golem.core.heartbeat import guard
from golem.core.life import Life
from golem.core.money import UNITS, decimal_text, exact, figure, to_usd, worth_micros
from golem.core.payloads import Stage, Step
from golem.core.trading import execution, exits
from golem.core.trading.book import Exit
from golem.core.trading.positions import SpotPosition

CRITICAL_HEALTH = 1.2


def triage(life: Life) -> bool:
    """Look at the market one last time. Returns whether something has to be sold. It places no order."""
    estate = life.state.estate
    book = estate.book
    if life.state.stage not in (Stage.ACTIVE, Stage.DREAMING, Stage.PAUSED) or not (book.positions or book.orders):
        return False
    if (seen := life.ports.market.observe(estate.last_candle_s)) is not None:
        guard.catch_up(life, seen)
        health = seen.conditions.health_factor if seen.conditions else None
        if health is not None and health < CRITICAL_HEALTH and book.open_positions:
            exits.want_exit(life, Exit("health factor"))
    return book.exit is not None


def close_critical(life: Life) -> list[str]:
    """Returns the assets that it is now rid of."""
    book = life.state.estate.book
    before = [position.asset for position in book.open_positions]
    if book.orders:
        execution.resolve(life, life.state.estate.now_s)
    life.state.estate.now_s = life.ports.market.clock_s(life.state.estate.now_s)
    guard.sell(life)
    after = [position.asset for position in book.open_positions]
    return [asset for asset in before if asset not in after]


def write_manifest(life: Life, settled: list[str]) -> None:
    state = life.state
    estate, book = state.estate, state.estate.book
    if estate.price and not life.charter.market.is_replay:  # triage may have seen a newer price, or sold
        estate.performance.mark(book, estate.price)
    deferred = []
    for position in book.open_positions:
        why, action = _plan_for(life, position)
        value = to_usd(worth_micros(position.units, exact(estate.price or 0.0)))
        held = Leftover("position", position.asset, decimal_text(position.units, UNITS), value, why, False)
        deferred.append(Deferred(life.charter.network, held, action))
    for key in book.stakes:
        action = "go on closing it" if key in book.releases else "hold"
        deferred.append(Deferred(life.charter.network, stake_left(estate, key, "it is in no danger", False), action))
    golem_id, reason = state.identity.golem_id, "the worker was stopped"
    life.changes.manifest = BardoManifest(
        golem_id, reason, iso(estate.now_s), state.heartbeat.tick, settled, book.pending_ids, deferred
    )
    if (death := state.death) and death.settlement.leftovers and death.phase is not Step.SETTLEMENT:
        life.changes.manifest = manifest_of(life, death)  # what settlement gave up on still needs the owner
    life.emit(ShutDown(reason, [each.held.asset for each in deferred]))
    book.unverified = book.unverified or bool(book.entries)  # so it checks its wallet before it trades again


def _plan_for(life: Life, position: SpotPosition) -> tuple[str, str]:
    """Why a position is still held, and what the next worker will do with it."""
    estate, death = life.state.estate, life.state.death
    if death and death.bequest is Bequest.SUCCESSOR:
        return "a successor is on its way", "hand it to its successor"
    if death and death.bequest is Bequest.OWNER:
        return "kept at the owner's wish", "leave it to the owner"
    if death or estate.book.exit:
        return "the sale could not be finished in time", "go on selling"
    stop = None if life.charter.plain else exits.stop_of(estate, position)
    return "it is in no danger", f"watch its {stop[1]} at {figure(stop[0])}" if stop else "hold"
