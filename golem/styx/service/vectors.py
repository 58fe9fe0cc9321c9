"""Texts as vectors. They are made after an entry is stored, and kept beside it, so a missing model loses nothing."""

import logging
import struct
import threading
from collections.abc import Callable, Sequence
from typing import Final, Protocol

from sqlalchemy import Table, bindparam, select, update

from golem.core.errors import GolemError
from golem.store.text_model import TextModelUnavailable
from golem.styx import limits, wire
from golem.styx.service.river import River

BATCH: Final = 32
RETRY_S: Final = 3_600

log = logging.getLogger("golem.styx")


class Model(Protocol):
    @property
    def key(self) -> str: ...

    def embed(self, texts: Sequence[str]) -> list[list[float]]: ...


class Meanings:
    """The model. No request waits for it to load: it asks, and the upkeep does the loading."""

    def __init__(self, open_model: Callable[[], Model]) -> None:
        self._open_model, self._retry_at_s = open_model, 0
        self._model: Model | None = None
        self.key = ""
        self.wanted = threading.Event()
        self.missing_because = "The text model is still loading."

    def load(self, now_s: int) -> None:
        if self._model or now_s < self._retry_at_s:
            return
        try:
            model = self._open_model()
            model.embed(["warm"])
            self.key, self._model = model.key, model
        except GolemError as failure:
            log.warning("%s Searches match by words.", failure)
            # Its own words may name a folder, which is for the operator alone.
            self.missing_because, self._retry_at_s = "Styx could not load its text model.", now_s + RETRY_S

    def of(self, text: str) -> list[float] | None:
        vectors = self._embed([text[: limits.SEARCHED_CHARS]])
        return vectors[0] if vectors else None

    def catch_up(self, river: River, table: Table) -> bool:
        """One batch of what has no vector from this model. Returns whether there may be more."""
        if self._model is None:
            return False
        other = (table.c.model < self.key) | (table.c.model > self.key)  # unlike !=, this can use the index
        with river.database.read() as connection:
            rows = connection.execute(select(table.c.key, table.c.gist).where(other).limit(BATCH)).all()
        if not (rows and (vectors := self._embed([row.gist for row in rows]))):
            return False
        made = [{"row": row.key, "vector": pack(each)} for row, each in zip(rows, vectors, strict=True)]
        with river.database.write() as connection:
            connection.execute(update(table).where(table.c.key == bindparam("row")).values(model=self.key), made)
        return len(rows) == BATCH

    def _embed(self, texts: Sequence[str]) -> list[list[float]]:
        try:
            return self._model.embed(texts) if self._model else []
        except TextModelUnavailable as failure:
            log.warning("%s", failure)
            self.missing_because = "Styx's text model failed."
            return []


def searched_columns(claim: wire.Claim, score: int, is_bloodstain: bool, created_s: int) -> dict[str, object]:
    return claim.model_dump(include={"domain", "regime", "confidence"}) | {
        "claim": claim.model_dump(mode="json"),
        "gist": claim.content[: limits.SEARCHED_CHARS],
        "score": score,
        "is_bloodstain": is_bloodstain,
        "created_s": created_s,
        "model": "",
    }


def pack(vector: Sequence[float]) -> bytes:
    return struct.pack(f"<{len(vector)}e", *vector)


def unpack(packed: bytes) -> list[float]:
    return list(struct.unpack(f"<{len(packed) // 2}e", packed))


def cosines(vectors: Sequence[bytes], other: bytes) -> list[float]:
    import numpy as np  # slow to import, and a Styx that is never searched does not need it

    one = np.frombuffer(other, "<f2").astype("f4")
    many = np.frombuffer(b"".join(vectors), "<f2").astype("f4").reshape(len(vectors), len(one))
    return [float(each) for each in many @ one / np.maximum(np.linalg.norm(many, axis=1) * np.linalg.norm(one), 1e-9)]
