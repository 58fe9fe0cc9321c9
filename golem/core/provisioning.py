"""The eight steps that set a Golem up, and how each is undone if a later one fails for good."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.death.record import Cause
from golem.core.errors import PortFailure, StillPending, VenueUnavailable
from golem.core.events.living import Created, ProvisioningTrouble
from golem.core.life import Life
from golem.core.mind import inheritance
from golem.core.mortality import billing, clocks
from golem.core.payloads import Stage, Step
from golem.core.reputation import earning
from golem.core.trading.booking import book_transfer
from golem.core.transitions import GRANT_PERIOD_S, begin_dying, enter, pause

UNDO_TRIES: Final = 3
# A successor that gives up sells what it inherited, so it sits out an outage: about 25 minutes of back-off.
SUCCESSOR_OUTAGE_TRIES: Final = 55
CHAIN_TRIES: Final = 9  # two minutes: a founder's grant has cost gas, and a node that limits its rate is no rarity
REGISTRY_TRIES: Final = 4


def _is_founder(life: Life) -> bool:
    """A successor takes over the wallet, its approval and its capital, and may not undo them."""
    return life.state.identity.generation == 0


def _validate_manifest(life: Life) -> None:
    estate = life.state.estate
    if not estate.strategy.fault:
        declared = life.ports.strategy.exits(estate.strategy.values)  # the first run of the owner's code here
        if _is_founder(life):  # a successor's may have moved since
            estate.strategy.exits = declared
    life.emit(Created(life.charter.name, life.state.identity.generation))


def _create_wallet(life: Life) -> None:
    life.state.estate.wallet = life.ports.venue.open_wallet()
    life.state.draw_secret()


def _erase_secret(life: Life) -> None:
    life.state.identity.secret = ""


def _approve(life: Life) -> None:
    if _is_founder(life):
        life.ports.venue.set_approval(True)


def _revoke(life: Life) -> None:
    if _is_founder(life):
        life.ports.venue.set_approval(False)


def _fund_wallet(life: Life) -> None:
    estate, charter = life.state.estate, life.charter
    if _is_founder(life):
        book_transfer(life, charter.capital_micros)
    if charter.mortality.metered:
        billing.grant_credit(life, charter.credit_micros)
        recent = [grant for grant in estate.grants if grant[0] > estate.now_s - GRANT_PERIOD_S]
        # A day's births share one entry, which bounds the list without forgetting any of them.
        earlier_today = recent.pop()[1] if recent and recent[-1][0] // DAY_S == estate.now_s // DAY_S else 0
        estate.grants = [*recent, (estate.now_s, earlier_today + charter.credit_micros)]


def _refund(life: Life) -> None:
    if _is_founder(life):
        book_transfer(life, -life.state.estate.book.cash_micros)
    billing.refund_credit(life)


def _register(life: Life) -> None:
    try:
        life.state.identity.registry_id = life.ports.venue.register(life.state.identity.golem_id)
    except VenueUnavailable as failure:
        # No stop is watched until a successor stands, and giving up would sell what it inherited.
        may_skip = life.ports.manner.stumbles and not _is_founder(life) and not isinstance(failure, StillPending)
        if not (may_skip and life.state.provision.failures >= REGISTRY_TRIES - 1):
            raise
        life.alert("unregistered", f"It trades on with no entry in the identity registry: {failure}.")


def _deregister(life: Life) -> None:
    life.ports.venue.deregister(life.state.identity.golem_id)


def _open_records(life: Life) -> None:
    estate = life.state.estate
    estate.now_s = life.ports.market.clock_s(estate.now_s)
    life.state.meter.posted_day = estate.now_s // DAY_S
    if _is_founder(life):
        estate.performance.hour = estate.now_s // HOUR_S
        life.windows.hourly_profit.add(0.0)
        life.windows.hourly_growth.add(1.0)


def _deploy(life: Life) -> None:
    if _is_founder(life):
        life.state.estate.strategy.memory = life.ports.strategy.save()


def _uninstall(life: Life) -> None:
    if _is_founder(life):
        life.state.estate.strategy.memory = None


def _start_heartbeat(life: Life) -> None:
    state = life.state
    clocks.wind(life)
    state.heartbeat.interval_s = life.ports.market.step_s(life.charter.base_interval_s)
    enter(life, Stage.ACTIVE)
    earning.review(life)
    inheritance.take_up(life)
    if state.estate.mandate.paused:  # a death does not undo the owner's pause
        pause(life)


@dataclass(frozen=True, slots=True)
class ProvisioningStep:
    name: Step
    tries: int
    do: Callable[[Life], None]
    undo: Callable[[Life], None] | None = None


STEPS: Final = (
    ProvisioningStep(Step.VALIDATE_MANIFEST, 1, _validate_manifest),
    ProvisioningStep(Step.CREATE_WALLET, 3, _create_wallet, _erase_secret),
    ProvisioningStep(Step.APPROVE_PERMIT2, 3, _approve, _revoke),
    ProvisioningStep(Step.FUND_WALLET, 3, _fund_wallet, _refund),
    ProvisioningStep(Step.REGISTER_IDENTITY, 2, _register, _deregister),
    ProvisioningStep(Step.PROVISION_VM, 3, _open_records),
    ProvisioningStep(Step.DEPLOY_GOLEM, 2, _deploy, _uninstall),
    ProvisioningStep(Step.START_HEARTBEAT, 3, _start_heartbeat),
)


def provision(life: Life) -> None:
    """Try the next step. Tries are counted here and not by Temporal, so that a crash or a locked database is none."""
    progress = life.state.provision
    step = STEPS[progress.done]
    try:
        step.do(life)
    except PortFailure as failure:
        if life.keeps_waiting(failure):
            return
        progress.failures += 1
        life.emit(ProvisioningTrouble(step.name, "failed", str(failure)))
        patient = isinstance(failure, VenueUnavailable) and not _is_founder(life)
        tries = CHAIN_TRIES if life.ports.manner.stumbles and isinstance(failure, VenueUnavailable) else step.tries
        if progress.failures >= (SUCCESSOR_OUTAGE_TRIES if patient else tries):
            progress.error, progress.failures = f"{step.name} failed: {failure}", 0
            # A venue call that failed may still have taken effect, so its step is undone with the rest.
            progress.done += step.name in (Step.APPROVE_PERMIT2, Step.REGISTER_IDENTITY)
    else:
        progress.done, progress.failures, life.state.pending_s = progress.done + 1, 0, 0


def compensate(life: Life) -> None:
    """Undo the last step that stands. With none left, the Golem dies."""
    progress = life.state.provision
    if not progress.done:
        begin_dying(life, Cause.PROVISIONING_FAILED, progress.error or "")
        return
    step = STEPS[progress.done - 1]
    if step.undo:
        try:
            step.undo(life)
        except PortFailure as failure:
            if life.keeps_waiting(failure):
                return
            progress.failures += 1
            life.emit(ProvisioningTrouble(step.name, "not undone", str(failure)))
            if progress.failures < UNDO_TRIES:
                return
        else:
            life.emit(ProvisioningTrouble(step.name, "undone"))
    progress.done, progress.failures, life.state.pending_s = progress.done - 1, 0, 0
