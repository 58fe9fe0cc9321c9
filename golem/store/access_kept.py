"""Who may see and command a home. A restore takes Golems back in time, and must let nobody back in."""

from dataclasses import asdict, dataclass
from typing import Any, Final

from sqlalchemy import Connection, delete, insert, select

from golem.core.clade.sharing import THRESHOLDS
from golem.core.mortality.vitality import Phase
from golem.core.privacy import Privacy
from golem.store import tables
from golem.store.codec import decode, encode

# Deliveries too: those in a backup have been sent since, or are for someone who has been unbound.
_TABLES: Final = (tables.tokens, tables.bindings, tables.binding_codes, tables.deliveries)
_HIDES_WHEN_ON: Final = ("leaderboard_opt_out", "leaderboard_anonymous")
_THRESHOLD: Final = "clade_sharing_threshold"
_USUAL_THRESHOLD: Final = THRESHOLDS[Phase.THRIVING]


@dataclass(frozen=True, slots=True)
class AccessKept:
    rows: list[list[dict[str, Any]]]
    privacy: dict[str, Privacy]

    @classmethod
    def read(cls, connection: Connection) -> "AccessKept":
        rows = [[dict(row) for row in connection.execute(select(table)).mappings()] for table in _TABLES]
        return cls(rows, _privacy(connection))

    def put_back(self, connection: Connection) -> None:
        for table, rows in zip(_TABLES, self.rows, strict=True):
            connection.execute(delete(table))
            if rows:
                connection.execute(insert(table), rows)
        earlier = _privacy(connection)
        for name in self.privacy.keys() & set(connection.execute(select(tables.lineages.c.name)).scalars()):
            kept = _stricter(self.privacy[name], earlier[name]) if name in earlier else self.privacy[name]
            connection.execute(delete(tables.privacy).where(tables.privacy.c.lineage == name))
            connection.execute(insert(tables.privacy), {"lineage": name, "body": encode(kept)})


def _privacy(connection: Connection) -> dict[str, Privacy]:
    return {row.lineage: decode(Privacy, row.body) for row in connection.execute(select(tables.privacy))}


def _stricter(one: Privacy, other: Privacy) -> Privacy:
    chosen = {}
    for name, value in asdict(one).items():
        both = (value, getattr(other, name))
        if name == _THRESHOLD:
            chosen[name] = max(both, key=lambda each: _USUAL_THRESHOLD if each is None else each)
        else:
            chosen[name] = max(both) if name in _HIDES_WHEN_ON else min(both)
    return Privacy(**chosen)
