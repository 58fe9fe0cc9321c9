"""The four phases of a death. Each commits on its own, and any of them can be run again after a crash."""

from copy import deepcopy
from dataclasses import replace

from golem.core.clade import farewell
from golem.core.death import closing, reflection
from golem.core.death.budget import death_budget
from golem.core.death.record import Bequest, Cause, Death, DeathBudget
from golem.core.death.settlement import list_leftovers, manifest_of, settle_round
from golem.core.death.testament import Testament
from golem.core.errors import IllegalTransition, ReasonerUnavailable
from golem.core.events.living import DeathStep, Died
from golem.core.life import Life
from golem.core.mind import blank, counsel, inheritance, legacy
from golem.core.money import dollars, to_usd
from golem.core.mortality import billing
from golem.core.offspring import tending
from golem.core.payloads import Stage, Step
from golem.core.persona import seeding
from golem.core.state import newborn
from golem.core.transitions import begin_dying, enter

REVOKE_TRIES = closing.REVOKE_TRIES
_BEFORE = {Step.SETTLEMENT: Step.ACCEPTANCE, Step.REFLECTION: Step.SETTLEMENT}


def end_lineage(life: Life, cause: Cause, bequest: Bequest, reason: str = "") -> None:
    """The owner's word ends a lineage at any point, a death under way included."""
    death = life.state.death or begin_dying(life, cause, reason)
    if death.killed:
        return
    if death.bequest is not bequest and death.phase is not Step.ACCEPTANCE:
        death.phase = Step.SETTLEMENT
    death.respawns, death.bequest, death.killed = False, bequest, cause is Cause.OWNER_KILL
    if death.killed and death.budget:
        death.budget = death_budget(life.state.credit.partitions["legacy"].remaining, 0, killed=True)
    life.state.estate.book.call_off_entries()


def accept(life: Life) -> None:
    death, book = _in_phase(life, Step.ACCEPTANCE), life.state.estate.book
    death.settlement.opening_cash_micros = book.cash_micros
    for wish in book.wishes:
        wish.refusals = 0
    tending.stop_all(life)
    death.budget = death_budget(life.state.credit.unlock(), len(book.held_assets), death.killed)
    farewell.give_notice(life, death)
    total = death.budget.settle_micros + death.budget.review_micros + death.budget.legacy_micros
    _finish(
        life,
        death,
        Step.SETTLEMENT,
        f"Accepted death, with {dollars(to_usd(total))} of credit for its last acts.",
    )


def settle(life: Life) -> None:
    death, estate = _in_phase(life, Step.SETTLEMENT), life.state.estate
    book, progress = estate.book, death.settlement
    progress.positions_total = max(progress.positions_total, len(book.held_assets))
    if death.bequest is Bequest.SUCCESSOR:
        progress.positions_handed_over = len(book.held_assets)
        kept = "Its positions, stops and strategy pass" if book.held_assets else "Its cash and strategy pass"
        _finish(life, death, Step.REFLECTION, f"{kept} to its successor; nothing is sold.")
        return
    if not settle_round(life, death):
        return
    closing.count_gas(life)
    progress.rounds = progress.positions_handed_over = 0
    progress.positions_closed = progress.positions_total - len(book.held_assets)
    progress.recovered_micros = max(0, book.cash_micros - progress.opening_cash_micros)
    progress.leftovers = list_leftovers(life, death)
    estate.performance.mark(book, estate.price or 0.0)
    life.changes.manifest = manifest_of(life, death)
    for stuck in progress.failed:
        message = f"NOT CLOSED: {stuck.size} {stuck.asset} ({dollars(stuck.value_usd)}) needs you: {stuck.why}."
        life.alert("settlement_failed", message, "urgent")
    held = "".join(f" Still held: {left.size} {left.asset} ({left.why})." for left in progress.leftovers)
    _finish(life, death, Step.REFLECTION, f"Settled, with {dollars(to_usd(book.cash_micros))} in cash.{held}")


def reflect(life: Life) -> None:
    death = _in_phase(life, Step.REFLECTION)
    assert death.budget is not None
    testament = reflection.draft(life, death, [*life.ports.journal.trades(), *life.changes.trades])
    testament = legacy.with_lessons(life, testament)
    if death.testament_checksum is None:  # a testament written again is not paid for again
        testament = replace(testament, review=_review(life, death.budget, testament))
    counsel.settle_up(life)
    life.changes.testament = testament = testament.sealed()
    death.testament_checksum = testament.checksum
    _finish(life, death, Step.LEGACY, "Wrote its testament.")


def _review(life: Life, budget: DeathBudget, draft: Testament) -> str:
    def allowance() -> int:
        return min(budget.review_micros, life.state.credit.partitions["legacy"].remaining)

    if allowance() and (text := legacy.reviewed_by_model(life, draft, budget.tier, allowance())):
        return text
    if not allowance():
        return ""
    try:
        thought = life.ports.reasoner.review_life(draft, budget.tier, allowance())
    except ReasonerUnavailable as failure:
        life.alert("reasoner", f"The testament stands as the records wrote it: {failure}", "info")
        return ""
    billing.bill_thought(life, thought, partition="legacy")
    return thought.text


def leave_legacy(life: Life) -> None:
    """The last step. The death and the successor's record commit together, so neither exists without the other."""
    death, state = _in_phase(life, Step.LEGACY), life.state
    if not closing.close_accounts(life, death):
        return
    death.refunded_micros = billing.refund_credit(life)
    farewell.leave_bloodstain(life, death)
    inheritance.archive(life)
    if death.respawns:
        if not life.charter.faculties.inheritance:
            blank.forget_parameters(life)
        life.save_strategy()
        heir = newborn(
            life.charter.name, state.identity.generation + 1, state.identity.root_secret, deepcopy(state.estate)
        )
        windows = life.windows.bequeathed(life.charter.market.candle_s)
        if life.charter.faculties.inheritance:
            inheritance.bequeath(life, heir, windows.grimoire)
            seeding.bequeath(life.windows.grimoire, windows.grimoire)
        else:
            heir.mind.habits = blank.owners_habits(state.mind.habits)
        farewell.hand_over(life, heir, windows.grimoire)
        life.changes.successor = (heir, windows)
        death.successor_id = heir.identity.golem_id
    state.identity.secret = state.identity.root_secret = ""
    enter(life, Stage.DEAD)
    life.emit(Died(death.cause, death.tick, to_usd(death.settlement.recovered_micros), death.successor_id))


def _in_phase(life: Life, phase: Step) -> Death:
    death = life.state.death
    if death is None or death.phase is not phase:
        raise IllegalTransition(f"It is not time for {phase}.")
    return death


def _finish(life: Life, death: Death, following: Step, detail: str) -> None:
    life.emit(DeathStep(death.phase, detail, _BEFORE.get(death.phase)))
    death.phase = following
