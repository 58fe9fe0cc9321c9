"""One ranked list from every layer that a caller may read: by meaning, or by words where there is no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import Any, Final

from sqlalchemy import ColumnElement, Connection, Row, Table, select, true

from golem.core.text import words_in
from golem.styx import wire
from golem.styx.service import lethe, ranking, vault
from golem.styx.service.index import Index, Point, Space, Wanted
from golem.styx.service.river import Caller, River
from golem.styx.service.tables import entries, lethe_entries
from golem.styx.service.vectors import Meanings, cosines, pack, unpack
from golem.styx.wire import Layer

UNRELATED: Final = 0.2  # a cosine. Without it, whatever is fresh and confident would answer every question
DUPLICATE: Final = 0.9
CANDIDATES: Final = 3  # from each layer, for each result asked for
_FILTERED_BY: Final = ("domain", "regime", "confidence", "lineage", "in_clade")


@dataclass(frozen=True, slots=True)
class _Shelf:
    """The rows of one layer that a search may see."""

    layer: Layer
    table: Table
    space: str
    own: ColumnElement[bool]
    among: Mapping[str, Sequence[str] | bool]
    min_confidence: float

    @property
    def conditions(self) -> list[ColumnElement[bool]]:
        column = self.table.c
        chosen = [column[name].in_([got] if isinstance(got, bool) else got) for name, got in self.among.items()]
        return [self.own, column.confidence >= self.min_confidence, *chosen]


@dataclass(frozen=True, slots=True)
class _Found:
    hit: wire.Hit
    vector: bytes | None


def search(river: River, meanings: Meanings, index: Index, caller: Caller, query: wire.Query) -> wire.Results:
    if Layer.LETHE in query.layers:
        river.require_lethe(caller)
    readable = [layer for layer in Layer if layer is not Layer.LETHE or river.opens_lethe_to(caller)]
    meanings.wanted.set()
    vector, found = meanings.of(query.query), list[_Found]()
    model, count = meanings.key if vector else None, CANDIDATES * query.limit
    for shelf in (_shelf(river, caller, layer, query) for layer in readable if layer in (query.layers or readable)):
        keys = _by_meaning(river, index, shelf, meanings.key, vector, count) if vector else []
        with river.database.read() as connection:
            shares = _by_words(connection, shelf, model, query.query, count)
            chosen = select(shelf.table).where(*shelf.conditions, shelf.table.c.key.in_([*keys, *shares]))
            rows = connection.execute(chosen).all()
        for row in rows:
            similarity = shares.get(row.key) or cosines([row.vector], pack(vector or []))[0]
            if row.key in shares or similarity > UNRELATED:
                hit = _hit(row, shelf.layer, similarity, river.now_s)
                found.append(_Found(hit, row.vector if row.model == model else None))
    items = sorted(_distinct(found), key=lambda hit: -hit.score)[: query.limit]
    if vector:
        return wire.Results(items=items, matched_by="meaning")
    return wire.Results(items=items, matched_by="words", because=meanings.missing_because)


def _shelf(river: River, caller: Caller, layer: Layer, query: wire.Query) -> _Shelf:
    among: dict[str, Sequence[str] | bool] = {"domain": query.domains} if query.domains else {}
    if query.regime is not None:
        among["regime"] = [query.regime]
    if layer is Layer.LETHE:
        return _Shelf(layer, lethe_entries, river.salted("space"), true(), among, query.min_confidence)
    if layer is Layer.CLADE:
        among["in_clade"] = True
    elif caller.member:  # or the gates would keep nothing from a sibling
        among["lineage"] = [caller.member.lineage]
    own = entries.c.owner == caller.owner
    return _Shelf(layer, entries, river.salted("space", caller.owner), own, among, query.min_confidence)


def _by_meaning(river: River, index: Index, shelf: _Shelf, model: str, vector: list[float], count: int) -> list[str]:
    """No transaction stays open while Qdrant works."""
    table = shelf.table
    embedded = select(table.c.key).where(shelf.own, table.c.model == model)
    with river.database.read() as connection:
        every, eligible = set(connection.scalars(embedded)), set(connection.scalars(embedded.where(*shelf.conditions)))

    def load(keys: Sequence[str]) -> list[Point]:
        names = [name for name in _FILTERED_BY if name in table.c]
        query = select(*table.c[("key", "vector", *names)]).where(table.c.key.in_(keys))
        with river.database.read() as connection:
            rows = connection.execute(query).all()
        return [(key, unpack(packed), dict(zip(names, facts, strict=True))) for key, packed, *facts in rows]

    wanted = Wanted(vector, shelf.among, shelf.min_confidence, eligible, count)
    return index.nearest(Space(f"{shelf.space}-{model}", every, load), wanted) if eligible else []


def _by_words(connection: Connection, shelf: _Shelf, model: str | None, text: str, count: int) -> dict[str, float]:
    """The share of the query's words in each entry that the model has not read, so what was just stored is found."""
    query = select(shelf.table.c.key, shelf.table.c.gist).where(*shelf.conditions)
    rows = connection.execute(query.where(shelf.table.c.model != model) if model else query).all()
    asked = words_in(text)
    shares = {row.key: len(shared) / len(asked) for row in rows if (shared := asked & words_in(row.gist))}
    return {key: shares[key] for key in nlargest(count, shares, shares.__getitem__)}


def _hit(row: Row[Any], layer: Layer, similarity: float, now_s: int) -> wire.Hit:
    item = lethe.item_of(row) if layer is Layer.LETHE else vault.item_of(row, layer)
    return wire.Hit(**dict(item), similarity=similarity, score=ranking.score(item, similarity, row.score, now_s))


def _distinct(found: Sequence[_Found]) -> list[wire.Hit]:
    """Of two that say the same, the more trusted stays. Two rules never do, however alike their sentences."""
    kept: list[_Found] = []
    for each in sorted(found, key=lambda each: (-ranking.TRUST[each.hit.layer], -each.hit.score)):
        rivals = [other for other in kept if other.hit.rule == each.hit.rule]
        vectors = [other.vector for other in rivals if other.vector]
        is_near = each.vector and vectors and max(cosines(vectors, each.vector)) > DUPLICATE
        if not (is_near or any(other.hit.content == each.hit.content for other in rivals)):
            kept.append(each)
    return [each.hit for each in kept]
