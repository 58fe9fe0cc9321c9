"""What the owner lets a Golem spawn."""

from dataclasses import dataclass, field
from typing import Final

from golem.core.trading.declarations import Value

PHAGES_A_DAY: Final = 2


@dataclass(frozen=True, slots=True)
class Allowance:
    phages_a_day: int = PHAGES_A_DAY
    phage_ticks: int = 50
    phage_micros: int = 50_000
    replication_micros: int = 0  # for all of one Golem's replicants; 0 allows none
    replication_share: float = 0.2  # of its credit
    models: dict[str, dict[str, Value]] = field(default_factory=dict)  # the templates that a replicant may swap to
