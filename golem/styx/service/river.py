"""One Styx: its database, its clock and its secret salt; and who is calling it."""

import hmac
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Final

from sqlalchemy import Connection, update

from golem.core.reputation.standing import TIERS
from golem.store.database import Database
from golem.styx.errors import StyxRefused
from golem.styx.service.schema import bring_up_to_date
from golem.styx.service.tables import owners

LETHE_TIER: Final = "verified"


@dataclass(frozen=True, slots=True)
class Member:
    key: str
    golem_id: str
    lineage: str
    address: str


@dataclass(frozen=True, slots=True)
class Caller:
    """All of it follows from the token."""

    owner: str
    owner_name: str
    score: int
    member: Member | None = None  # None for the owner's own token

    @property
    def golem(self) -> Member:
        return self.require_golem()

    def require_golem(self) -> Member:
        if self.member is None:
            raise StyxRefused(403, "An owner's token only looks and enrols. POST /v1/styx/golems gives a Golem's.")
        return self.member

    @property
    def golem_key(self) -> str:
        return self.member.key if self.member else ""


class River:
    def __init__(
        self, database: Database, lethe_tier: str = LETHE_TIER, clock: Callable[[], float] = time.time
    ) -> None:
        self.database, self.lethe_tier, self.clock = database, lethe_tier, clock
        self._salt = bring_up_to_date(database)

    @property
    def now_s(self) -> int:
        return int(self.clock())

    def salted(self, *parts: str) -> str:
        return hmac.new(self._salt, "\0".join(parts).encode(), "sha256").hexdigest()[:32]

    def opens_lethe_to(self, caller: Caller) -> bool:
        return caller.score >= TIERS[self.lethe_tier]

    def require_lethe(self, caller: Caller) -> None:
        if not self.opens_lethe_to(caller):
            raise StyxRefused(403, f"Lethe is open from the {self.lethe_tier} tier up. Its operator sets your tier.")

    @contextmanager
    def write(self, owner: str) -> Iterator[tuple[Connection, int]]:
        """An owner's writes take turns, each with the next number, so no cursor can pass a row that commits later."""
        with self.database.write() as connection:
            yield connection, next_number(connection, owner)


def next_number(connection: Connection, owner: str) -> int:
    counted = update(owners).where(owners.c.key == owner).values(sequence=owners.c.sequence + 1)
    return int(connection.execute(counted.returning(owners.c.sequence)).scalar_one())


def new_key() -> str:
    return secrets.token_hex(16)
