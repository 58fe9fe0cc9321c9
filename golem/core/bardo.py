"""The BardoManifest: what a Golem held and had under way when it was last put down, by a shutdown or by death."""

from dataclasses import dataclass

from golem.core.death.record import Leftover


@dataclass(frozen=True, slots=True)
class Deferred:
    protocol: str
    held: Leftover
    intended_action: str


@dataclass(frozen=True, slots=True)
class BardoManifest:
    golem_id: str
    reason: str
    time: str
    tick: int
    settled_positions: list[str]
    pending_transactions: list[str]
    deferred_positions: list[Deferred]
