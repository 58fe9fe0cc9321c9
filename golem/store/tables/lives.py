"""Lineages, their Golems, and what each has seen, said and been told."""

from typing import Final

from sqlalchemy import BigInteger, Boolean, Double, Index, Integer, LargeBinary, String, UniqueConstraint

from golem.store.tables.declaring import key, optional, required, table

lineages: Final = table(
    "lineages",
    key("name", String),
    required("charter", String),
    required("fingerprint", String),
    required("pace", Double),  # a replay's ticks a second; 0 is as fast as it can
    required("founded_at", Double),
    required("newest_id", String),
    required("killed", Boolean, default=False),
    required("ended", Boolean, default=False),
)

golems: Final = table(
    "golems",
    key("id", String),
    required("lineage", String, index=True),
    required("generation", Integer),
    required("version", BigInteger),
    required("lifecycle", String, index=True),
    required("state", String),
    required("audit_seq", BigInteger),
    required("audit_hash", String),
    required("busy_s", Double),  # spent in its steps
    required("committed_at", Double),
    optional("trouble", String),  # why the last attempt at a step failed; the next commit clears it
)

# The points that one commit added to a series.
windows: Final = table(
    "windows",
    key("golem_id", String),
    key("series", String),
    key("total", BigInteger),  # points ever added, these included
    required("points", LargeBinary),
)

candle_sets: Final = table(
    "candle_sets",
    key("sha256", String),
    required("packed", LargeBinary),
)

# A candle that a live lineage saw. A replay's are pinned instead.
live_candles: Final = table(
    "live_candles",
    key("lineage", String),
    key("time_s", BigInteger),
    required("packed", LargeBinary),
)

events: Final = table(
    "events",
    key("golem_id", String),
    key("sequence", BigInteger),
    required("tick", BigInteger),
    required("time_s", BigInteger),
    required("type", String),
    required("routine", Boolean),
    required("payload", String),
)

audit: Final = table(
    "audit",
    key("golem_id", String),
    key("seq", BigInteger),
    required("timestamp", BigInteger),
    required("kind", String),
    required("payload", String),
    required("prev_hash", String),
    required("hash", String),
)

# A testament, genome, seed genome, tombstone or shutdown manifest. Each seals the audit chain as it stood.
documents: Final = table(
    "documents",
    key("golem_id", String),
    key("kind", String),
    required("body", String),
    required("audit_seq", BigInteger),
    required("audit_hash", String),
)

commands: Final = table(
    "commands",
    key("id", Integer),
    required("lineage", String),
    required("request_id", String),
    required("kind", String),
    required("argument", String),
    required("posted_at", Double),
    optional("accepted", Boolean),  # None until it is answered
    optional("answer", String),
    UniqueConstraint("lineage", "request_id"),
    Index("ix_commands_waiting", "lineage", "accepted"),
)

# A live replicant, until its parent has read its report.
replicants: Final = table(
    "replicants",
    key("place", Integer, autoincrement=False),  # one of the home's twenty
    required("golem_id", String),
    required("number", Integer),
    required("made_at", Double),
    required("version", Integer),
    required("ended", Boolean),
    required("progress", String),  # the part of the run that its parent reads
    required("run", String),
)
