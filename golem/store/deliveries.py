"""The outbox of chat and the webhook: a bounded queue for each recipient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from golem.store.codec import decode, encode
from golem.store.tables import deliveries

MOST_WAITING: Final = 200  # for one recipient
REPLY: Final = "reply"  # the rule of an answer to a command
_C: Final = deliveries.c


@dataclass(frozen=True, slots=True)
class Message:
    id: str  # the same at every try, so that a receiver can drop a repeat
    rule: str
    severity: str
    text: str
    name: str | None = None
    golem_id: str | None = None


@dataclass(frozen=True, slots=True)
class Delivery:
    number: int
    message: Message
    posted_at: float
    tries: int


def post(connection: Connection, channel: str, recipient: str, messages: Sequence[Message], now: float) -> int:
    """Returns how many were dropped to make room: the oldest, and an urgent one only if all are urgent."""
    if not messages:
        return 0
    shared = {"channel": channel, "recipient": recipient, "posted_at": now, "due_at": 0.0, "tries": 0}
    connection.execute(insert(deliveries), [shared | {"body": encode(message)} for message in messages])
    if (excess := count(connection, channel, recipient) - MOST_WAITING) <= 0:
        return 0
    least_needed = sorted(queue(connection, channel, recipient), key=lambda each: each.message.severity == "urgent")
    remove(connection, least_needed[:excess])
    return excess


def due(connection: Connection, channel: str, now: float) -> list[str]:
    """The recipients who have something waiting, and are not waiting for a retry."""
    query = select(_C.recipient).where(_C.channel == channel).group_by(_C.recipient)
    return list(connection.execute(query.having(func.max(_C.due_at) <= now).order_by(func.min(_C.id))).scalars())


def queue(connection: Connection, channel: str, recipient: str, most: int | None = None) -> list[Delivery]:
    query = select(deliveries).where(_C.channel == channel, _C.recipient == recipient).order_by(_C.id).limit(most)
    return [Delivery(row.id, decode(Message, row.body), row.posted_at, row.tries) for row in connection.execute(query)]


def count(connection: Connection, channel: str, recipient: str | None = None) -> int:
    query = select(func.count()).where(_C.channel == channel)
    return connection.execute(query if recipient is None else query.where(_C.recipient == recipient)).scalar_one()


def postpone(connection: Connection, failed: Sequence[Delivery], until: float, tries: int) -> None:
    """Those behind them wait too, so that nothing overtakes."""
    for each in failed:
        connection.execute(update(deliveries).where(_is(each)), {"due_at": until, "tries": tries})


def hasten(connection: Connection, channel: str) -> None:
    connection.execute(update(deliveries).where(_C.channel == channel), {"due_at": 0.0, "tries": 0})


def remove(connection: Connection, done: Sequence[Delivery]) -> None:
    for each in done:
        connection.execute(delete(deliveries).where(_is(each)))


def clear(connection: Connection, channel: str, recipient: str) -> None:
    connection.execute(delete(deliveries).where(_C.channel == channel, _C.recipient == recipient))


def _is(delivery: Delivery) -> ColumnElement[bool]:
    """SQLite gives a deleted row's number to the next, so the number alone could name a newer message."""
    return (_C.id == delivery.number) & (_C.posted_at == delivery.posted_at)
