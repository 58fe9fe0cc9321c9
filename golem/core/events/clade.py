"""Events of the clade and of Styx."""

from collections.abc import Mapping
from typing import ClassVar

from golem.core.events.event import Event, event
from golem.core.visibility import Owner


@event("clade.sync")
class CladeSynced(Event):
    source_golem_id: Owner[str]
    entry_count: Owner[int]

    def words(self) -> str:
        return f"{self.source_golem_id} shared {self.entry_count} {'entry' if self.entry_count == 1 else 'entries'}."


@event("clade.alert")
class CladeAlerted(Event):
    kind: Owner[str]
    source_golem_id: Owner[str]
    urgent: Owner[bool]

    def words(self) -> str:
        seen = "a stormy market" if self.kind == "regime" else "danger"
        return f"{self.source_golem_id} warns of {seen}{', urgently' if self.urgent else ''}."


@event("clade.sibling_death")
class SiblingDied(Event):
    source_golem_id: Owner[str]

    def words(self) -> str:
        return f"Its sibling {self.source_golem_id} has died."


@event("styx.status")
class StyxStatus(Event):
    status: Owner[str]

    def words(self) -> str:
        return f"Styx is {self.status}.{'' if self.status == 'online' else ' What it has to send will wait.'}"


@event("styx.pheromone")
class PheromoneSensed(Event):
    aliases: ClassVar[Mapping[str, str]] = {"class": "scent"}
    scent: Owner[str]
    domain: Owner[str]
    intensity: Owner[float]

    def words(self) -> str:
        return f"It senses a {self.scent} left by others ({self.domain}, strength {self.intensity:.2f})."


@event("styx.bloodstain")
class BloodstainLeft(Event):
    cause: Owner[str]
    warnings: Owner[int]

    def words(self) -> str:
        return f"Left its legacy for Styx, with {self.warnings} warning{'s' * (self.warnings != 1)}."
