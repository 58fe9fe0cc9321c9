"""The one inbox that every owner command goes through, whatever surface it came from."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, func, insert, select, update

from golem.core import bounds
from golem.core.changes import Answer
from golem.core.payloads import Command, CommandKind
from golem.core.text import blank_controls
from golem.store.tables import commands, lineages

ENDED = "The lineage has ended."
_WAITING = (commands.c.lineage == bindparam("name")) & commands.c.accepted.is_(None)
_ENDINGS = [kind.value for kind in CommandKind if kind.ends_lineage]
_OLDEST = select(commands.c.request_id, commands.c.kind, commands.c.argument).where(_WAITING).order_by(commands.c.id)
_FIRST_PAGE = _OLDEST.limit(bounds.COMMANDS_PER_READ)


def post(connection: Connection, name: str, posted: Sequence[Command]) -> str:
    """Add commands in order, skipping request ids seen before. Returns the id of the Golem to wake."""
    row = connection.execute(select(lineages).where(lineages.c.name == name).with_for_update()).one()
    backlog = connection.execute(select(func.count()).where(_WAITING), {"name": name}).scalar_one()
    for command in posted:
        if answer_row(connection, name, command.request_id):
            continue
        refusal = ENDED if row.ended else _refusal(command, backlog)
        values = {
            "lineage": name,
            "request_id": command.request_id,
            "kind": command.kind.value,
            "argument": blank_controls(command.argument[: bounds.COMMAND_CHARS]),
            "posted_at": time.time(),
            "accepted": False if refusal else None,
            "answer": refusal,
        }
        connection.execute(insert(commands), values)
        backlog += not refusal
        if command.kind.ends_lineage and not refusal:
            connection.execute(update(lineages).where(lineages.c.name == name), {"killed": True})
    return str(row.newest_id)


def waiting(connection: Connection, name: str) -> list[Command]:
    rows = list(connection.execute(_FIRST_PAGE, {"name": name}))
    if len(rows) == bounds.COMMANDS_PER_READ:  # a kill may be further back, and must not queue
        endings = connection.execute(_FIRST_PAGE.where(commands.c.kind.in_(_ENDINGS)), {"name": name})
        rows += [row for row in endings if row not in rows]
    return [Command(request_id, CommandKind(kind), argument) for request_id, kind, argument in rows]


def endings(connection: Connection) -> dict[str, list[Command]]:
    """For each killed lineage, the commands that ended it, oldest first."""
    query = select(commands).join(lineages, lineages.c.name == commands.c.lineage)
    found: dict[str, list[Command]] = {}
    for row in connection.execute(
        query.where(lineages.c.killed, commands.c.kind.in_(_ENDINGS)).order_by(commands.c.id)
    ):
        if row.lineage not in found or row.answer != ENDED:  # one that came too late changed nothing
            found.setdefault(row.lineage, []).append(Command(row.request_id, CommandKind(row.kind), row.argument))
    return found


def answer(connection: Connection, name: str, answers: Sequence[Answer]) -> None:
    if answers:
        mark = update(commands).where(commands.c.lineage == name, commands.c.request_id == bindparam("request"))
        rows = [{"request": each.request_id, "accepted": each.accepted, "answer": each.text} for each in answers]
        connection.execute(mark, rows)


def close(connection: Connection, name: str) -> None:
    connection.execute(update(commands).where(_WAITING), {"name": name, "accepted": False, "answer": ENDED})


def answer_row(connection: Connection, name: str, request_id: str) -> tuple[bool | None, str | None] | None:
    query = select(commands.c.accepted, commands.c.answer)
    row = connection.execute(query.where(commands.c.lineage == name, commands.c.request_id == request_id)).first()
    return (row.accepted, row.answer) if row else None


def kind_of(connection: Connection, name: str, request_id: str) -> str | None:
    query = select(commands.c.kind).where(commands.c.lineage == name, commands.c.request_id == request_id)
    return connection.execute(query).scalar()


def _refusal(command: Command, backlog: int) -> str | None:
    if command.kind.ends_lineage:
        return None
    if len(command.argument) > bounds.COMMAND_CHARS:
        return f"It is over the limit of {bounds.COMMAND_CHARS:,} characters."
    return f"{backlog:,} commands are waiting already." if backlog >= bounds.WAITING_COMMANDS else None
