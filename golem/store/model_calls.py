"""The home's calls to a language model: reservations against the daily cap, and the journal of replies."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from sqlalchemy import Connection, delete, func, insert, or_, select, text, update

from golem.core.calendar import DAY_S
from golem.core.mind.model import Reply
from golem.core.money import MICROS, decimal_text
from golem.reasoners.metered import Claim, Queued, Reserved
from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.tables import model_calls as calls

KEPT_DAYS: Final = 30
WARY_DAYS: Final = 7  # how long a bill above its request's limits raises later reservations
_RESERVATION_LOCK: Final = 0x601F


@dataclass(frozen=True, slots=True)
class Spend:
    calls: int
    micros: int


class SqlCallBook:
    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database, self._clock = database, clock

    def today(self) -> Spend:
        with self._database.read() as connection:
            return _spend(connection, int(self._clock() // DAY_S))

    def recall(self, key: str) -> Reply | None:
        with self._database.read() as connection:
            row = connection.execute(select(calls).where(calls.c.key == key)).first()
        if row is None:
            return None
        if row.reply:
            return decode(Reply, row.reply)
        if row.due_at > (now := self._clock()):  # its step has been tried again, so nobody should queue behind it
            with self._database.write() as connection:
                connection.execute(update(calls).where(calls.c.key == key).values(due_at=now))
        return _lost(row.cost_micros)

    def spent_micros(self, key_prefix: str) -> int:
        """Only where a server overshot can a reply's cost differ from what the cap counts."""
        # Not LIKE, which ignores case in SQLite.
        ours = func.substr(calls.c.key, 1, len(key_prefix)) == key_prefix
        with self._database.read() as connection:
            usual = connection.scalar(select(func.sum(calls.c.cost_micros)).where(ours, calls.c.excess_micros <= 0))
            overshot = connection.scalars(select(calls.c.reply).where(ours, calls.c.excess_micros > 0))
            return int(usual or 0) + sum(decode(Reply, reply).cost_micros for reply in overshot)

    def reserve(self, claim: Claim) -> Reserved | Queued | Reply:
        with self._database.write() as connection:
            if not self._database.is_sqlite:  # where a write already excludes every other
                connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _RESERVATION_LOCK})
            if row := connection.execute(select(calls).where(calls.c.key == claim.key)).first():
                return decode(Reply, row.reply) if row.reply else _lost(row.cost_micros)
            now = self._clock()
            day = int(now // DAY_S)
            micros = _worst_micros(connection, claim, day)
            if reason := _objection(claim, micros, _spend(connection, day)):
                return Reply(failure=reason, sent=False)
            if micros > claim.budget_micros:
                reason = f"the call could cost {_cost(claim, micros)}, and its budget is {_usd(claim.budget_micros)}"
                return Reply(failure=reason, sent=False, over_budget=True)
            if micros and _awaits_first_bill(connection, claim, now):
                return Queued()
            connection.execute(delete(calls).where(calls.c.day < day - KEPT_DAYS))
            times = {"day": day, "reserved_at": now, "due_at": now + claim.patience_s}
            money = {"tariff": claim.tariff, "cost_micros": micros, "excess_micros": 0}
            connection.execute(insert(calls).values(key=claim.key, **times, **money))
            return Reserved(micros)

    def settle(self, key: str, reply: Reply, counted_micros: int, excess_micros: int) -> None:
        money = {"cost_micros": counted_micros, "excess_micros": excess_micros}
        with self._database.write() as connection:
            settled = update(calls).where(calls.c.key == key)
            connection.execute(settled.values(reply=encode(reply), due_at=self._clock(), **money))


def _lost(reserved_micros: int) -> Reply:
    return Reply(failure="the call was interrupted, and is not sent twice", cost_micros=reserved_micros)


def _spend(connection: Connection, day: int) -> Spend:
    """A call that spans midnight counts on both days, since the server may bill it on either."""
    touching = calls.c.day >= day - 1, or_(calls.c.day >= day, calls.c.due_at >= day * DAY_S)
    count, micros = connection.execute(select(func.count(), func.sum(calls.c.cost_micros)).where(*touching)).one()
    return Spend(count, int(micros or 0))


def _worst_micros(connection: Connection, claim: Claim, day: int) -> int:
    """A server that has overshot may add as much to any request, or bill as much whatever the request."""
    overshot = calls.c.day >= day - WARY_DAYS, calls.c.tariff == claim.tariff, calls.c.excess_micros > 0
    highest = select(func.max(calls.c.excess_micros), func.max(calls.c.cost_micros)).where(*overshot)
    excess, dearest = connection.execute(highest).one()
    return max(claim.worst_micros + int(excess or 0), int(dearest or 0))


def _awaits_first_bill(connection: Connection, claim: Claim, now: float) -> bool:
    alike = select(calls.c.key).where(calls.c.day >= int(now // DAY_S) - WARY_DAYS, calls.c.tariff == claim.tariff)
    if connection.execute(alike.where(calls.c.excess_micros != 0).limit(1)).first():
        return False
    return connection.execute(alike.where(calls.c.reply.is_(None), calls.c.due_at > now).limit(1)).first() is not None


def _objection(claim: Claim, micros: int, spend: Spend) -> str | None:
    if spend.calls >= claim.daily_calls:
        return f"the limit of {claim.daily_calls:,} model calls a day is reached, until midnight UTC"
    if spend.micros + micros > claim.cap_micros:
        return (
            f"the daily cap of {_usd(claim.cap_micros)} has no room for a call that could cost {_cost(claim, micros)}; "
            f"{_usd(spend.micros)} is spent since midnight UTC"
        )
    return None


def _cost(claim: Claim, micros: int) -> str:
    return _usd(micros) + (
        " (its server has billed more than a request allowed)" if micros > claim.worst_micros else ""
    )


def _usd(micros: int) -> str:
    whole, _, part = decimal_text(max(0, micros), MICROS).partition(".")
    return f"${whole}.{part:0<2}"
