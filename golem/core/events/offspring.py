"""Events of replicants and phages."""

from golem.core.events.event import Event, event
from golem.core.money import dollars
from golem.core.visibility import Owner


@event("phage.spawned")
class PhageSpawned(Event):
    number: Owner[int]
    entry_id: Owner[str]
    hypothesis: Owner[str]
    budget_usd: Owner[float]

    def words(self) -> str:
        return f"Phage {self.number} tests {self.entry_id}, for up to {dollars(self.budget_usd)}: {self.hypothesis}"


@event("phage.reported")
class PhageReported(Event):
    number: Owner[int]
    entry_id: Owner[str]
    finding: Owner[str]
    wins: Owner[int]
    losses: Owner[int]
    cost_usd: Owner[float]

    def words(self) -> str:
        trials = self.wins + self.losses
        return f"Phage {self.number} on {self.entry_id}: {self.finding}, right in {self.wins} of {trials} trials."


@event("replicant.spawned")
class ReplicantSpawned(Event):
    number: Owner[int]
    mutation: Owner[str]
    variant: Owner[str]
    budget_usd: Owner[float]

    def words(self) -> str:
        return f"Replicant {self.number} tries {self.variant} on paper, for up to {dollars(self.budget_usd)}."


@event("replicant.reported")
class ReplicantReported(Event):
    number: Owner[int]
    ending: Owner[str]
    advice: Owner[str]
    low_confidence: Owner[bool]
    summary: Owner[str]
    cost_usd: Owner[float]

    def words(self) -> str:
        return self.summary
