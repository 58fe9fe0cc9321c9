"""Storing a Golem's windows: each commit appends its new points, and drops those that have scrolled out."""

import struct

from sqlalchemy import Connection, bindparam, delete, insert, select

from golem.core.windows import Windows
from golem.store.memories import save_grimoire
from golem.store.tables import windows as table

_PRUNE_EVERY = 64  # points, or for a long series a thirty-second of it
_INSERT = insert(table)
_PRUNE = delete(table).where(
    table.c.golem_id == bindparam("golem"), table.c.series == bindparam("name"), table.c.total <= bindparam("oldest")
)


def save_windows(connection: Connection, golem_id: str, windows: Windows) -> None:
    rows, scrolled = [], []
    for name, window in windows.named():
        if fresh := window.unsaved():
            every = max(_PRUNE_EVERY, window.capacity // 32)
            points = struct.pack(f"<{len(fresh)}d", *fresh)
            rows.append({"golem_id": golem_id, "series": name, "total": window.count, "points": points})
            if window.count > window.capacity and window.count // every != window.saved // every:
                scrolled.append({"golem": golem_id, "name": name, "oldest": window.count - window.capacity})
            window.saved = window.count
    if rows:
        connection.execute(_INSERT, rows)
    if scrolled:
        connection.execute(_PRUNE, scrolled)
    save_grimoire(connection, golem_id, windows.grimoire)


def load_windows(connection: Connection, golem_id: str, candle_s: int) -> Windows:
    """With an empty Grimoire, which only some readers need: see memories.load_grimoire."""
    chunks: dict[str, list[bytes]] = {}
    totals: dict[str, int] = {}
    query = select(table.c.series, table.c.total, table.c.points).where(table.c.golem_id == golem_id)
    for name, total, points in connection.execute(query.order_by(table.c.series, table.c.total)).all():
        chunks.setdefault(name, []).append(points)
        totals[name] = total
    windows = Windows.empty(candle_s)
    for name, window in windows.named():
        packed = b"".join(chunks.get(name, ()))
        window.restore(struct.unpack(f"<{len(packed) // 8}d", packed), totals.get(name, 0))
    return windows
