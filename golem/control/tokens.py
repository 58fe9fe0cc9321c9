"""Bearer tokens. Each is shown once, and only its hash is stored."""

import hashlib
import hmac
import os
import re
import secrets
import time
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Final

from filelock import FileLock
from sqlalchemy import Connection, Row, delete, func, insert, select

from golem.control.home import folder
from golem.control.settings import Settings
from golem.core.errors import BadInput
from golem.store.database import Database
from golem.store.tables import tokens

MOST: Final = 100
LABEL_CHARS: Final = 80
SHAPE: Final = re.compile(r"golem_(read|owner|ops)_[0-9a-f]{64}")
LOCAL_LABEL: Final = "this home's owner"


class UnknownToken(BadInput):
    """No token has that id."""


class Role(StrEnum):
    READ = "read"
    OWNER = "owner"
    OPERATOR = "ops"


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    role: Role
    label: str
    made_at: float


def issue(database: Database, role: Role, label: str = "") -> tuple[Token, str]:
    if len(label) > LABEL_CHARS or not label.isprintable():
        raise BadInput(f"A token's label is one line of at most {LABEL_CHARS} characters.")
    secret = _new_secret(role)
    with database.write() as connection:
        if role is not Role.OWNER and connection.execute(select(func.count()).select_from(tokens)).scalar_one() >= MOST:
            raise BadInput(f"There are {MOST} tokens already. Revoke one first.")
        return _admit(connection, role, label, secret), secret


def recognise(database: Database, secret: str) -> Token | None:
    if not SHAPE.fullmatch(secret):
        return None
    offered = _hash(secret)
    with database.read() as connection:
        rows = connection.execute(select(tokens)).all()
    found = [row for row in rows if hmac.compare_digest(row.sha256, offered)]
    return _token(found[0]) if found else None


def every(database: Database) -> list[Token]:
    with database.read() as connection:
        return [_token(row) for row in connection.execute(select(tokens).order_by(tokens.c.made_at, tokens.c.id))]


def is_valid(database: Database, token: Token) -> bool:
    return any(each.id == token.id for each in every(database))


def revoke(database: Database, token_id: str, only: Role | None = None) -> Token:
    found = next((each for each in every(database) if each.id == token_id and only in (None, each.role)), None)
    if found is None:  # the id is not quoted, since it may be a secret pasted by mistake
        raise UnknownToken(f"No {f'{only} ' if only else ''}token has that id. golem token list shows the ids.")
    with database.write() as connection:
        connection.execute(delete(tokens).where(tokens.c.id == token_id))
    return found


def local_owner(settings: Settings, database: Database, rotate: bool = False) -> str:
    """The secret in the home's file. A new one takes its place if it is missing, damaged or revoked."""
    with FileLock(folder(settings, "run") / "token.lock"):
        secret = _filed(settings)
        if recognise(database, secret) and not rotate:
            return secret
        secret = _new_secret(Role.OWNER)
        _file(settings, secret)
        with database.write() as connection:
            if rotate:  # every one, since the file that held the last may be what was lost
                connection.execute(delete(tokens).where(tokens.c.role == Role.OWNER.value))
            _admit(connection, Role.OWNER, LOCAL_LABEL, secret)
        return secret


def revoke_here(settings: Settings, database: Database, token_id: str) -> Token:
    """Any kind. If it was the home's own, its file goes too, or a restore could admit it again."""
    local, revoked = recognise(database, _filed(settings)), revoke(database, token_id)
    if revoked == local:
        owner_file(settings).unlink()
    return revoked


def readmit_local_owner(settings: Settings, database: Database) -> None:
    """After a restore into a database that had lost its tokens."""
    secret = _filed(settings)
    if secret and not every(database):
        with database.write() as connection:
            _admit(connection, Role.OWNER, LOCAL_LABEL, secret)


def owner_file(settings: Settings) -> Path:
    return settings.home / "owner.token"


def _filed(settings: Settings) -> str:
    try:
        secret = owner_file(settings).read_text(errors="replace").strip()
    except FileNotFoundError:
        return ""
    except OSError as failure:
        raise BadInput(f"Cannot read {owner_file(settings)}: {failure.strerror}.") from None
    return secret if SHAPE.fullmatch(secret) and secret.startswith(f"golem_{Role.OWNER}_") else ""


def _file(settings: Settings, secret: str) -> None:
    draft = owner_file(settings).with_suffix(".draft")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with draft.open("w") as opened:
            print(secret, file=opened, flush=True)
            os.fsync(opened)
        draft.replace(owner_file(settings))
    except OSError as failure:
        raise BadInput(f"Cannot write {owner_file(settings)}: {failure.strerror}.") from None


def _admit(connection: Connection, role: Role, label: str, secret: str) -> Token:
    token = Token(secrets.token_hex(4), role, label, time.time())
    row = {"id": token.id, "sha256": _hash(secret), "role": role.value, "label": label, "made_at": token.made_at}
    connection.execute(insert(tokens), row)
    return token


def _new_secret(role: Role) -> str:
    return f"golem_{role}_{secrets.token_hex(32)}"


def _token(row: Row[Any]) -> Token:
    return Token(row.id, Role(row.role), row.label, row.made_at)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
