"""Texts as vectors, kept in SQL so that each is worked out once."""

import hashlib
import struct
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Final

from sqlalchemy import delete, select

from golem.store.database import Database, StoreUnavailable
from golem.store.tables import embeddings as table
from golem.store.text_model import TextModel

KEPT: Final = 20_000  # in the whole home; the oldest go first
BATCH: Final = 256


def vectors_of(
    database: Database, model: TextModel, texts: Collection[str], tell: Callable[[str], None]
) -> dict[str, list[float]]:
    """Each batch is saved as it is done, so a search that is interrupted goes on from there."""
    by_digest = {hashlib.sha256(text.encode(errors="replace")).hexdigest(): text for text in texts}
    packed = _stored(database, model.key, list(by_digest))
    # Texts of one length need no padding.
    missing = sorted((digest for digest in by_digest if digest not in packed), key=lambda key: len(by_digest[key]))
    for start in range(0, len(missing), BATCH):
        if len(missing) > BATCH:
            tell(f"Reading memories for the first time: {start:,} of {len(missing):,}.")
        batch = missing[start : start + BATCH]
        vectors = model.embed([by_digest[digest] for digest in batch])
        made = {key: struct.pack(f"<{len(vector)}e", *vector) for key, vector in zip(batch, vectors, strict=True)}
        with suppress(StoreUnavailable):  # on a full disk the search still answers
            _save(database, model.key, made)
        packed |= made
    return {by_digest[key]: list(struct.unpack(f"<{len(vector) // 2}e", vector)) for key, vector in packed.items()}


def _stored(database: Database, model: str, digests: list[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    query = select(table.c.sha256, table.c.vector).where(table.c.model == model)
    with database.read() as connection:
        for start in range(0, len(digests), BATCH):
            rows = connection.execute(query.where(table.c.sha256.in_(digests[start : start + BATCH])))
            found.update((row.sha256, row.vector) for row in rows)
    return found


def _save(database: Database, model: str, made: dict[str, bytes]) -> None:
    now = time.time()
    rows = [{"model": model, "sha256": key, "vector": vector, "made_at": now} for key, vector in made.items()]
    too_old = select(table.c.made_at).order_by(table.c.made_at.desc()).offset(KEPT).limit(1).scalar_subquery()
    with database.write() as connection:
        connection.execute(database.upsert(table), rows)
        connection.execute(delete(table).where(table.c.made_at <= too_old))
