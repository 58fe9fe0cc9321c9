"""Events of an intent's passage through the cage. Its order's own events mark the changes, so these are routine."""

from dataclasses import dataclass

from golem.core.events.event import Event, event
from golem.core.visibility import Owner


@dataclass(slots=True)
class PermitMoved(Event):
    permit_id: Owner[str]  # the order's id
    action_kind: Owner[str]
    risk_tier: Owner[str]


@event("permit.created", routine=True)
class PermitCreated(PermitMoved):
    simulation_hash: Owner[str]  # of the order's terms and the price that it was judged at

    def words(self) -> str:
        return f"Permit {self.permit_id}: it may {self.action_kind} ({self.risk_tier} risk)."


@event("permit.committed", routine=True)
class PermitCommitted(PermitMoved):
    tx_hash: Owner[str | None] = None  # a paper trade has none

    def words(self) -> str:
        return f"Permit {self.permit_id} was used."


@event("permit.expired", routine=True)
class PermitExpired(PermitMoved):
    def words(self) -> str:
        return f"Permit {self.permit_id} ran out unused."


@event("permit.cancelled", routine=True)
class PermitCancelled(PermitMoved):
    def words(self) -> str:
        return f"Permit {self.permit_id} was given up unused."
