"""Styx's tables. Their names are prefixed, so they can share a PostgreSQL database with a home's."""

from typing import Any, Final

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, LargeBinary, MetaData, Table, Text
from sqlalchemy.types import TypeEngine

metadata: Final = MetaData()


def _table(name: str, key: str, optional: str = "", /, **columns: type[TypeEngine[Any]]) -> Table:
    keys, may_be_null = key.split(), optional.split()
    made = [
        Column(each, kind, primary_key=each in keys, nullable=each in may_be_null, autoincrement=False)
        for each, kind in columns.items()
    ]
    return Table(f"styx_{name}", metadata, *made)


# What is searched. `claim` is a wire.Claim, and the columns beside it repeat what a search filters by.
_SEARCHED: Final[dict[str, type[TypeEngine[Any]]]] = {
    "claim": JSON,
    "gist": Text,
    "domain": Text,
    "regime": Text,
    "confidence": Double,
    "score": BigInteger,
    "is_bloodstain": Boolean,
    "created_s": BigInteger,
    "model": Text,  # the one that made the vector; empty until one has
    "vector": LargeBinary,
}

about: Final = _table("about", "name", name=Text, value=Text)

# Keys are random, so that none says how many others there are.
owners: Final = _table("owners", "key", key=Text, name=Text, tier=Text, sequence=BigInteger)
golems: Final = _table(
    "golems",
    "key",
    key=Text,
    owner=Text,
    golem_id=Text,
    life=Text,
    lineage=Text,
    generation=BigInteger,
    address=Text,
    revoked=Boolean,
    status=Text,
    pleasure=Double,
    arousal=Double,
    last_seen=BigInteger,
)
tokens: Final = _table("tokens", "sha256", "golem", sha256=Text, owner=Text, golem=Text, sequence=BigInteger)

entries: Final = _table(
    "entries",
    "key",
    "vector",
    key=Text,
    owner=Text,
    golem=Text,
    id=Text,
    golem_id=Text,
    lineage=Text,
    sequence=BigInteger,
    in_clade=Boolean,
    to_lethe=Boolean,
    for_good=Boolean,
    **_SEARCHED,
)
alerts: Final = _table(
    "alerts", "golem id", golem=Text, id=Text, owner=Text, sequence=BigInteger, alert=JSON, created_s=BigInteger
)
snapshots: Final = _table(
    "snapshots",
    "golem",
    golem=Text,
    owner=Text,
    golem_id=Text,
    sequence=BigInteger,
    tick=BigInteger,
    size=BigInteger,
    packed=LargeBinary,
    created_s=BigInteger,
)
graves: Final = _table("graves", "golem", golem=Text, owner=Text, sequence=BigInteger, grave=JSON, to_lethe=Boolean)

_TRAIL: Final[dict[str, type[TypeEngine[Any]]]] = {
    "scent": Text,
    "kind": Text,
    "domain": Text,
    "regime": Text,
    "intensity": Double,
    "laid_s": BigInteger,
    "half_life_s": BigInteger,
    "gone_s": BigInteger,
}
pheromones: Final = _table("pheromones", "key", key=Text, owner=Text, **_TRAIL)

# Lethe. A `seal` stands for an owner while a copy waits. Once it is published there are only `marks`, which differ
# from row to row, so no two rows can be told to be one owner's but by their pseudonym.
lethe_waiting: Final = _table("lethe_waiting", "key", key=Text, seal=Text, due_s=BigInteger, copy=JSON)
lethe_entries: Final = _table(
    "lethe_entries", "key", "vector", key=Text, pseudonym=Text, topic=Text, marks=JSON, **_SEARCHED
)
lethe_pheromones: Final = _table("lethe_pheromones", "key", key=Text, marks=JSON, **_TRAIL)

Index("styx_owners_name", owners.c.name, unique=True)
Index("styx_golems_id", golems.c.owner, golems.c.golem_id, golems.c.life, unique=True)
Index("styx_tokens_golem", tokens.c.golem)
Index("styx_entries_id", entries.c.golem, entries.c.id, unique=True)
Index("styx_entries_model", entries.c.model)
Index("styx_entries_age", entries.c.for_good, entries.c.created_s)
Index("styx_pheromones_owner", pheromones.c.owner)
Index("styx_lethe_waiting_seal", lethe_waiting.c.seal)
Index("styx_lethe_entries_topic", lethe_entries.c.topic)
Index("styx_lethe_entries_model", lethe_entries.c.model)
for _ordered in (entries, alerts, snapshots, graves):
    Index(f"{_ordered.name}_order", _ordered.c.owner, _ordered.c.sequence)
