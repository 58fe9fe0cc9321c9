"""The event of a lineage's reputation."""

from golem.core.events.event import Event, event
from golem.core.visibility import Owner, PublicTrackRecord, Visibility


@event("reputation.changed", Visibility.PUBLIC)
class ReputationChanged(Event):
    score: PublicTrackRecord[int]
    tier: PublicTrackRecord[str]
    previous_tier: Owner[str]

    def words(self) -> str:
        moved = "" if self.tier == self.previous_tier else f", from {self.previous_tier}"
        return f"Its reputation is {self.score} of 1,000, in the {self.tier} tier{moved}."
