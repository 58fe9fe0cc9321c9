"""Storing a Golem's Grimoire: a row for each record, of which a commit writes those that changed."""

from collections.abc import Collection
from typing import Any, TypeVar

from sqlalchemy import Connection, bindparam, delete, insert, select

from golem.core.mind.grimoire import Grimoire, Numbered, Shelf
from golem.store.codec import decode, encode
from golem.store.tables import memories as table

_R = TypeVar("_R", bound=Numbered)
_PRUNE_EVERY = 100  # records
_ON_SHELF = (table.c.golem_id == bindparam("golem"), table.c.shelf == bindparam("name"))
_DELETE = delete(table).where(*_ON_SHELF, table.c.number == bindparam("key"))
_INSERT = insert(table)


def save_grimoire(connection: Connection, golem_id: str, grimoire: Grimoire) -> None:
    keys, rows = [], []
    for shelf in grimoire.shelves:
        for number, record in shelf.unsaved.items():
            keys.append({"golem": golem_id, "name": shelf.name, "key": number})
            if record is not None:
                rows.append({"golem_id": golem_id, "shelf": shelf.name, "number": number, "body": encode(record)})
    if keys:
        connection.execute(_DELETE, keys)
    if rows:
        connection.execute(_INSERT, rows)
    for shelf in grimoire.shelves:
        if _needs_pruning(shelf):
            _prune(connection, golem_id, grimoire, shelf)
    grimoire.mark_saved()


def load_grimoire(connection: Connection, golem_id: str, only: Collection[str] | None = None) -> Grimoire:
    """What a living Golem has at hand. A reader can name the shelves that it needs."""
    grimoire = Grimoire()
    for shelf in grimoire.shelves:
        if only is None or shelf.name in only:
            shelf.items = {record.number: record for record in stored(connection, golem_id, shelf, shelf.at_hand)}
    return grimoire


def stored(connection: Connection, golem_id: str, shelf: Shelf[_R], newest: int | None = None) -> list[_R]:
    """All that the store keeps of a shelf, or its newest, oldest first."""
    query = select(table.c.body).where(*_ON_SHELF).order_by(table.c.number.desc()).limit(newest)
    bodies = connection.execute(query, {"golem": golem_id, "name": shelf.name}).scalars().all()
    return [decode(shelf.kind, body) for body in reversed(bodies)]


def _needs_pruning(shelf: Shelf[Any]) -> bool:
    """After a removal too, or the next load would fill the gap with records that had scrolled out."""
    kept = shelf.kept
    return kept is not None and any(
        record is None or (number > kept and number % _PRUNE_EVERY == 0) for number, record in shelf.unsaved.items()
    )


def _prune(connection: Connection, golem_id: str, grimoire: Grimoire, shelf: Shelf[Any]) -> None:
    newest = max((*shelf.items, *shelf.unsaved))
    scrolled = delete(table).where(*_ON_SHELF, table.c.number <= newest - (shelf.kept or 0))
    if shelf is grimoire.episodes:
        cited = {number for entry in (*grimoire.entries, *grimoire.ended) for number in entry.episode_ids}
        scrolled = scrolled.where(table.c.number.not_in(sorted(cited)))
    connection.execute(scrolled, {"golem": golem_id, "name": shelf.name})
