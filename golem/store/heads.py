"""What a writer must know of a Golem's row, to commit on top of it."""

from dataclasses import dataclass


@dataclass(slots=True)
class Head:
    """Where a Golem's row stood when it was read."""

    golem_id: str
    lineage: str
    version: int
    audit_seq: int
    audit_hash: str
    busy_s: float
