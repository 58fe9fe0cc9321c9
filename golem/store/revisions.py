"""The code that a lineage has been asked to run, and the code that it replaced, under their hashes."""

from sqlalchemy import Connection

from golem.core.audit import GENESIS
from golem.core.charter import Charter, StrategyChoice
from golem.core.payloads import Command, CommandKind
from golem.core.ports import Reload
from golem.core.state import golem_id_of
from golem.store import inbox, records, tables
from golem.store.codec import encode
from golem.store.database import Database


def post(database: Database, charter: Charter, new: StrategyChoice, request_id: str) -> str:
    """Store the code together with the command to run it. Returns the id of the Golem to wake."""
    assert new.sha256 is not None
    # They are filed under the founder, which every successor can name, and seal no part of its audit chain.
    filed = {"golem_id": golem_id_of(charter.name, 0), "audit_seq": 0, "audit_hash": GENESIS}
    with database.write() as connection:
        golem_id = inbox.post(connection, charter.name, [Command(request_id, CommandKind.RELOAD, new.sha256)])
        for choice, replaced in ((charter.strategy, ()), (new, ("body",))):
            if choice.sha256:
                row = {**filed, "kind": _kind(choice.sha256), "body": encode(choice)}
                connection.execute(database.upsert(tables.documents, *replaced), row)
    return golem_id


def find(connection: Connection, name: str, sha256: str) -> StrategyChoice | None:
    return records.document(connection, golem_id_of(name, 0), _kind(sha256), StrategyChoice)


def with_code(connection: Connection, name: str, command: Command) -> Command:
    if command.kind is CommandKind.RELOAD and (choice := find(connection, name, command.argument)):
        return Reload(command.request_id, command.kind, command.argument, choice=choice)
    return command


def waiting(connection: Connection, name: str) -> list[StrategyChoice]:
    commands = (with_code(connection, name, command) for command in inbox.waiting(connection, name))
    return [command.choice for command in commands if isinstance(command, Reload)]


def _kind(sha256: str) -> str:
    return f"strategy {sha256}"
