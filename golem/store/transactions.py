"""Signed transactions, the nonces that they hold, and the news of what became of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Final

from sqlalchemy import Connection, func, insert, select, text

from golem.core.chain.news import TxNews
from golem.core.errors import StaleVersion
from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.tables import chain_keys, chain_news
from golem.store.tables import chain_transactions as table
from golem.venues.chain.transactions.records import Tx
from golem.venues.chain.transactions.store import KeyState

_WRITERS_LOCK: Final = 0x601F


class SqlTransactions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def state_of(self, key: str) -> KeyState:
        with self._database.read() as connection:
            return _state_of(connection, key)

    def save(self, key: str, version: int, tx: Tx, news: Sequence[TxNews] = ()) -> KeyState:
        with self._write() as connection:
            holder = select(table.c.key).where(table.c.lineage == tx.lineage, table.c.id == tx.id)
            if _version(connection, key) != version or connection.execute(holder).scalar() not in (None, key):
                raise StaleVersion(f"another attempt has changed the transactions of {key}")
            self._put(connection, key, version + 1, tx)
            last = select(func.max(chain_news.c.number)).where(chain_news.c.lineage == tx.lineage)
            for number, item in enumerate(news, (connection.execute(last).scalar() or 0) + 1):
                row = {"lineage": tx.lineage, "number": number, "body": encode(replace(item, number=number))}
                connection.execute(insert(chain_news), row)
            return _state_of(connection, key)

    def add(self, key: str, tx: Tx) -> Tx:
        with self._write() as connection:
            if known := _find(connection, tx.lineage, tx.id):
                return known
            self._put(connection, key, _version(connection, key) + 1, tx)
            return tx

    def find(self, lineage: str, tx_id: str) -> Tx | None:
        with self._database.read() as connection:
            return _find(connection, lineage, tx_id)

    def every(self, lineage: str) -> list[Tx]:
        query = select(table.c.body).where(table.c.lineage == lineage).order_by(table.c.key, table.c.born)
        with self._database.read() as connection:
            return [decode(Tx, body) for body in connection.execute(query).scalars()]

    def news(self, lineage: str, after: int, most: int) -> list[TxNews]:
        query = select(chain_news.c.body).where(chain_news.c.lineage == lineage, chain_news.c.number > after)
        with self._database.read() as connection:
            bodies = connection.execute(query.order_by(chain_news.c.number).limit(most)).scalars()
            return [decode(TxNews, body) for body in bodies]

    @contextmanager
    def _write(self) -> Iterator[Connection]:
        """One writer at a time, as on SQLite: ids and news go by lineage, and nonces by key, so no row covers both."""
        with self._database.write() as connection:
            if not self._database.is_sqlite:
                connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _WRITERS_LOCK})
            yield connection

    def _put(self, connection: Connection, key: str, version: int, tx: Tx) -> None:
        changing = {
            "watched": not tx.state.is_final or tx.reversible or tx.is_spare,
            "next_nonce": tx.next_nonce,
            "block": tx.landing.receipt.block if tx.landing else None,
            "body": encode(tx),
        }
        row = {"lineage": tx.lineage, "id": tx.id, "key": key, "born": version, **changing}
        connection.execute(self._database.upsert(table, *changing), row)
        connection.execute(self._database.upsert(chain_keys, "version"), {"key": key, "version": version})


def _version(connection: Connection, key: str) -> int:
    return connection.execute(select(chain_keys.c.version).where(chain_keys.c.key == key)).scalar() or 0


def _find(connection: Connection, lineage: str, tx_id: str) -> Tx | None:
    body = connection.execute(select(table.c.body).where(table.c.lineage == lineage, table.c.id == tx_id)).scalar()
    return decode(Tx, body) if body else None


def _state_of(connection: Connection, key: str) -> KeyState:
    ours = table.c.key == key
    bodies = connection.execute(select(table.c.body).where(ours, table.c.watched)).scalars()
    watched = sorted((decode(Tx, body) for body in bodies), key=lambda tx: tx.nonce or 0)
    highest = [select(func.max(column)).where(ours).scalar_subquery() for column in (table.c.next_nonce, table.c.block)]
    next_nonce, block = connection.execute(select(*highest)).one()
    return KeyState(_version(connection, key), tuple(watched), next_nonce or 0, block or 0)
