"""Giving a Golem a command. It is in SQL before Temporal hears of it, so it holds with everything else down."""

import asyncio
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

from sqlalchemy import Connection

from golem.control.commanding.naming import identify
from golem.control.inspection import locate
from golem.control.settings import Settings
from golem.control.stack.vigil import is_stack_down
from golem.core.changes import Answer
from golem.core.errors import BadInput, ClusterUnavailable
from golem.core.mind import oversight
from golem.core.money import parse_amount
from golem.core.payloads import Command, CommandKind
from golem.core.steering import Remember, parse_parameters, parse_steer
from golem.core.trading.cage.limits import parse_limit
from golem.store import inbox, lineages, memories
from golem.store.database import Database
from golem.store.lineages import Lineage

POLL_S: Final = 0.05


@dataclass(frozen=True, slots=True)
class Receipt:
    name: str
    golem_id: str
    request_id: str
    obstacle: str | None = None  # why nothing can answer it for now


def post(
    database: Database, name: str, kind: CommandKind, argument: str = "", request_id: str | None = None
) -> Receipt:
    command = Command(request_id or str(uuid.uuid4()), kind, argument)
    with database.read() as connection:
        lineage = identify(connection, name).lineage
        if not kind.ends_lineage:  # a kill needs no charter, which may be damaged
            _vet(connection, *locate(connection, name), command)
    with database.write() as connection:
        return Receipt(lineage.name, inbox.post(connection, lineage.name, [command]), command.request_id)


def announce(settings: Settings, database: Database, receipts: Sequence[Receipt]) -> list[Receipt]:
    """Wake the Golems, so that they do not wait for their next step to find the commands."""
    try:
        wake(settings, [(each.golem_id, each.name) for each in receipts if not answer_to(database, each)])
        obstacle = "No worker is running." if is_stack_down(settings) else None
    except (ClusterUnavailable, BadInput) as failure:  # a wrong setting does not take the commands back
        obstacle = str(failure)
    return [replace(receipt, obstacle=obstacle) for receipt in receipts]


def wake(settings: Settings, golems: Sequence[tuple[str, str]]) -> None:
    """Start each (id, lineage)'s workflow, or tell the running one to read its inbox. Raises ClusterUnavailable."""

    async def call() -> None:
        from golem.control.cluster import Cluster  # slow to import, and a kill must be recorded first

        cluster = await Cluster.connect(settings)
        for golem_id, name in golems:
            await cluster.wake(golem_id, name)

    if golems:
        asyncio.run(call())


def answer_to(database: Database, receipt: Receipt, patience_s: float = 0) -> Answer | None:
    deadline = time.monotonic() + patience_s
    while True:
        with database.read() as connection:
            accepted, text = inbox.answer_row(connection, receipt.name, receipt.request_id) or (None, None)
        if accepted is not None:
            return Answer(receipt.request_id, accepted, text or "")
        if time.monotonic() >= deadline:
            return None
        time.sleep(POLL_S)


def has_ended(database: Database, name: str, patience_s: float = 0) -> bool:
    deadline = time.monotonic() + patience_s
    while True:
        with database.read() as connection:
            lineage = lineages.heading(connection, name)
        if (ended := lineage is not None and lineage.ended) or time.monotonic() >= deadline:
            return ended
        time.sleep(POLL_S)


def _vet(connection: Connection, lineage: Lineage, golem_id: str, command: Command) -> None:
    if golem_id != lineage.newest_id:
        raise BadInput(f"{golem_id} is dead. Its lineage, {lineage.name}, has gone on to {lineage.newest_id}.")
    # A repeated request gets its first answer, though the entry that it deleted is gone.
    if not lineage.ended and inbox.answer_row(connection, lineage.name, command.request_id) is None:
        _check_mind(connection, lineage, command)
    _check(lineage, command)


def _check(lineage: Lineage, command: Command) -> None:
    """Refuse now what the Golem would refuse later, since later may be days away."""
    if command.kind in (CommandKind.STEER, CommandKind.URGENT_STEER):
        if isinstance(parse_steer(command.argument, lineage.charter.strategy.parameters), Remember):
            oversight.check_learns(lineage.charter)
    elif command.kind is CommandKind.RETUNE:
        parse_parameters(command.argument, lineage.charter.strategy.parameters)
    elif command.kind is CommandKind.LIMIT:
        name, _, value = command.argument.partition("=")
        parse_limit(name.strip(), value)
    elif command.kind in (CommandKind.TOP_UP, CommandKind.DEPOSIT, CommandKind.WITHDRAW):
        parse_amount(command.argument)


def _check_mind(connection: Connection, lineage: Lineage, command: Command) -> None:
    if command.kind in (CommandKind.DREAM, CommandKind.WAKE):
        oversight.check_learns(lineage.charter)
    elif command.kind in (CommandKind.APPROVE, CommandKind.DISABLE, CommandKind.FORGET):
        named = oversight.entry_named if command.kind is CommandKind.FORGET else oversight.rule_named
        shelves = "entries", "borrowed"
        named(lineage.charter, memories.load_grimoire(connection, lineage.newest_id, shelves), command.argument)
