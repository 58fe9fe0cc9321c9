"""An owner's selfPatch, stored under its hash: it may be far longer than a command can be."""

import hashlib

from sqlalchemy import Connection

from golem.core.audit import GENESIS
from golem.core.payloads import Command, CommandKind, Patch
from golem.core.state import golem_id_of
from golem.store import inbox, records, tables
from golem.store.codec import encode
from golem.store.database import Database


def post(database: Database, name: str, request_id: str, text: str, role_id: str | None) -> str:
    """Store the patch together with the command to review it. Returns the id of the Golem to wake."""
    body = encode(Patch("", CommandKind.PATCH, text=text, role_id=role_id))
    sha256 = hashlib.sha256(body.encode()).hexdigest()
    # Like reloaded code, it is filed under the founder, and seals no part of the audit chain.
    filed = {"golem_id": golem_id_of(name, 0), "kind": _kind(sha256), "audit_seq": 0, "audit_hash": GENESIS}
    with database.write() as connection:
        golem_id = inbox.post(connection, name, [Command(request_id, CommandKind.PATCH, sha256)])
        if inbox.answer_row(connection, name, request_id) == (None, None):
            connection.execute(database.upsert(tables.documents), {**filed, "body": body})
    return golem_id


def with_patch(connection: Connection, name: str, command: Command) -> Command:
    if command.kind is CommandKind.PATCH and (
        held := records.document(connection, golem_id_of(name, 0), _kind(command.argument), Patch)
    ):
        return Patch(command.request_id, command.kind, command.argument, text=held.text, role_id=held.role_id)
    return command


def _kind(sha256: str) -> str:
    return f"patch {sha256}"
