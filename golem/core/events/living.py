"""Events of the lifecycle, the heartbeat, mortality and death."""

from collections.abc import Mapping
from typing import ClassVar

from golem.core.calendar import duration_text
from golem.core.death.record import IN_WORDS
from golem.core.events.event import Event, event
from golem.core.money import dollars
from golem.core.visibility import Internal, Owner, Public, Visibility

PUBLIC = Visibility.PUBLIC
_FROM_TO = {"from": "previous", "to": "current"}


@event("lifecycle.created", PUBLIC, audited=True)
class Created(Event):
    name: Public[str]
    generation: Public[int]

    def words(self) -> str:
        return f"Born as generation {self.generation} of {self.name}."


@event("lifecycle.provisioning", audited=True)
class ProvisioningTrouble(Event):
    step: Owner[str]
    result: Owner[str]  # "failed", "undone" or "not undone"
    detail: Owner[str] = ""

    def words(self) -> str:
        return f"Set-up step {self.step} {self.result}. {self.detail}".strip()


@event("lifecycle.phase_entered", PUBLIC, audited=True)
class StageEntered(Event):
    phase: Public[str]
    vitality: Owner[float]

    def words(self) -> str:
        return f"Now {'dying' if self.phase == 'terminal' else self.phase}."


@event("lifecycle.phase_exited")
class StageExited(Event):
    phase: Owner[str]
    duration: Owner[int]
    ticks_in_phase: Owner[int]

    def words(self) -> str:
        return f"Was {self.phase} for {duration_text(self.duration)} and {self.ticks_in_phase:,} ticks."


@event("lifecycle.downtime")
class Downtime(Event):
    seconds: Owner[int]

    def words(self) -> str:
        return f"Saw no market for {duration_text(self.seconds)}. That time is neither aged nor billed."


@event("lifecycle.shutdown", audited=True)
class ShutDown(Event):
    reason: Owner[str]
    deferred_positions: Owner[list[str]]

    def words(self) -> str:
        held = ", ".join(self.deferred_positions)
        return f"Put down: {self.reason}." + (
            f" It holds {held}, whose stop that worker no longer watches." if held else ""
        )


@event("heartbeat.tick", routine=True)
class Ticked(Event):
    phase: Owner[str]
    tier: Owner[str]
    probe_summary: Owner[str]
    cost: Owner[float]

    def words(self) -> str:
        return f"Tick at {self.tier} (${self.cost:.4f}). {self.probe_summary}".strip()


@event("heartbeat.suppressed", routine=True)
class Suppressed(Event):
    reason: Owner[str]

    def words(self) -> str:
        return f"No thought was paid for: {self.reason.replace('_', ' ')}."


@event("heartbeat.complete", routine=True)
class TickCompleted(Event):
    duration_ms: Owner[float]

    def words(self) -> str:
        return f"The tick took {self.duration_ms:.1f} ms."


@event("heartbeat.skipped")
class TickSkipped(Event):
    needed: Owner[float]

    def words(self) -> str:
        return f"Skipped a tick: the credit cannot pay its ${self.needed:.4f} of upkeep."


@event("heartbeat.cost_cap")
class CostCap(Event):
    state: Owner[str]

    def words(self) -> str:
        return f"The daily spending cap now stands at: {self.state.replace('_', ' ')}."


@event("market.observation", routine=True)
class Observed(Event):
    prices: Owner[dict[str, float]]

    def words(self) -> str:
        return ", ".join(f"{asset} at {price:g}" for asset, price in self.prices.items()) + "."


@event("market.regime_change", routine=True)
class RegimeChanged(Event):
    aliases: ClassVar[Mapping[str, str]] = _FROM_TO
    previous: Owner[str]
    current: Owner[str]

    def words(self) -> str:
        return f"The market went from {self.previous} to {self.current}."


@event("vitality.update", PUBLIC, routine=True)
class VitalityUpdated(Event):
    composite: Public[float]
    phase: Public[str]
    projected_life_hours: Public[float | None]
    clocks: Owner[dict[str, float]]
    credit_balance: Owner[float]

    def words(self) -> str:
        return f"Vitality {self.composite:.2f}, credit {dollars(self.credit_balance)}."


@event("vitality.reading", Visibility.INTERNAL)
class ClocksRead(Event):
    """Kept at birth and once a market day, for reports. It is internal so that logs are not filled with it."""

    composite: Internal[float]
    econ: Internal[float]
    fitness: Internal[float]
    price: Internal[float | None]

    def words(self) -> str:
        return f"Vitality {self.composite:.2f}, with {self.econ:.0%} of its credit left."


@event("vitality.phase_change", PUBLIC)
class PhaseChanged(Event):
    aliases: ClassVar[Mapping[str, str]] = _FROM_TO
    previous: Public[str]
    current: Public[str]
    trigger: Owner[str]

    def words(self) -> str:
        return f"Went from {self.previous} to {self.current}; its weakest clock is {self.trigger}."


@event("mortality.warning")
class CreditWarning(Event):
    clock: Owner[str]
    level: Owner[str]
    value: Owner[float]
    threshold: Owner[float]

    def words(self) -> str:
        return f"Credit is down to {self.value:.0%}." + (" golem top-up adds more." if self.level == "low" else "")


@event("mortality.death_imminent", PUBLIC)
class DeathImminent(Event):
    composite: Public[float]
    primary_cause: Owner[str]
    estimated_ticks: Owner[int | None]

    def words(self) -> str:
        return f"Death is near: vitality is {self.composite:.2f}, and its weakest clock is {self.primary_cause}."


@event("mortality.stochastic_check", Visibility.INTERNAL, routine=True)
class Rolled(Event):
    hazard_rate: Internal[float]
    survived: Internal[bool]

    def words(self) -> str:
        return f"{'Survived' if self.survived else 'Lost'} the roll."


@event("mortality.senescence")
class Senescence(Event):
    stage: Owner[int]
    fitness: Owner[float]
    failing_domains: Owner[list[str]]

    def words(self) -> str:
        meaning = ("have recovered", "are worse than chance", "must recover within a day, or it dies")
        return f"Its forecasts {meaning[self.stage]} ({self.fitness:.0%} right)."


@event("mortality.spared")
class Spared(Event):
    cause: Owner[str]

    def words(self) -> str:
        return f"A mortal Golem would have died here: {IN_WORDS[self.cause]}."


@event("death.initiated", PUBLIC, audited=True)
class DeathBegan(Event):
    cause: Public[str]
    detail: Owner[str]

    def words(self) -> str:
        return f"Dying: {IN_WORDS[self.cause]}. {self.detail}".strip()


@event("death.protocol_step", audited=True)
class DeathStep(Event):
    phase: Owner[str]
    detail: Owner[str]
    previous_phase: Owner[str | None] = None

    def words(self) -> str:
        return self.detail


@event("death.completed", PUBLIC, audited=True)
class Died(Event):
    cause: Public[str]
    ticks_lived: Public[int]
    usdc_recovered: Owner[float]
    successor_id: Owner[str | None]

    def words(self) -> str:
        sequel = f"{self.successor_id} succeeds it" if self.successor_id else "The lineage ends here"
        return f"Died after {self.ticks_lived:,} ticks. {sequel}."
