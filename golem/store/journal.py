"""The journal port on SQL: everything that a step changed goes in one transaction, or none of it does."""

import json
import time
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, insert, select, update

from golem.core import bounds
from golem.core.audit import GENESIS, AuditRecord
from golem.core.candles import Candle
from golem.core.errors import LineageKilled, StaleVersion
from golem.core.payloads import Command, Stage
from golem.core.ports import Changes
from golem.core.results import generation_of
from golem.core.state import GolemState
from golem.core.trading.positions import Trade
from golem.core.windows import Windows
from golem.store import candles, inbox, nursery, outbox, patches, quarantine, records, reputation, revisions, tables
from golem.store.codec import encode
from golem.store.database import Database
from golem.store.heads import Head as Head
from golem.store.series import save_windows
from golem.store.tables import golems, lineages

_PRUNE_EVERY = 500  # events
_ADVANCE = update(golems).where(golems.c.id == bindparam("golem"), golems.c.version == bindparam("read"))
_KILLED = select(lineages.c.killed).where(lineages.c.name == bindparam("lineage"))


def insert_golem(connection: Connection, lineage: str, state: GolemState, windows: Windows) -> None:
    row = {
        "id": state.identity.golem_id,
        "lineage": lineage,
        "generation": state.identity.generation,
        "version": 0,
        "lifecycle": state.stage.value,
        "state": encode(state),
        "audit_seq": 0,
        "audit_hash": GENESIS,
        "busy_s": 0.0,
        "committed_at": time.time(),
    }
    connection.execute(insert(golems), row)
    save_windows(connection, state.identity.golem_id, windows)


class SqlJournal:
    def __init__(self, database: Database, head: Head) -> None:
        self._database = database
        self.head = head
        self._unsaved: dict[int, Candle] = {}
        self._candle_s, self._saved_s = 0, -1

    def note_candles(self, seen: Sequence[Candle], candle_s: int) -> None:
        """A live market's, for the next commit. Guard pulses see the same ones until a tick takes them."""
        self._candle_s = candle_s
        self._unsaved |= {candle.time_s: candle for candle in seen if candle.time_s > self._saved_s}

    def commit(self, state: GolemState, windows: Windows, changes: Changes) -> None:
        head = self.head
        payloads = [encode(envelope.event) for envelope in changes.events]
        chain = self._chain(changes, payloads)
        audit_seq, audit_hash = (chain[-1]["seq"], chain[-1]["hash"]) if chain else (head.audit_seq, head.audit_hash)
        row = {
            "version": head.version + 1,
            "lifecycle": state.stage.value,
            "state": encode(state),
            "audit_seq": audit_seq,
            "audit_hash": audit_hash,
            "busy_s": head.busy_s,
            "committed_at": time.time(),
            "trouble": None,
        }
        with self._database.write() as connection:
            self._claim(connection, row)
            if changes.opens_exposure or changes.successor:
                self._refuse_if_killed(connection)
            save_windows(connection, head.golem_id, windows)
            self._write_money(connection, changes)
            self._write_events(connection, changes, payloads)
            _insert(connection, tables.audit, chain)
            inbox.answer(connection, head.lineage, changes.answers)
            nursery.record(self._database, connection, head.golem_id, changes.spawned, changes.stopped)
            if self._unsaved:
                candles.keep(self._database, connection, head.lineage, sorted(self._unsaved.values()), self._candle_s)
            if changes.testimony:
                reputation.testify(connection, changes.testimony)
            if changes.letters:
                outbox.post(connection, head.lineage, head.golem_id, changes.letters)
            if changes.read_mail:
                quarantine.discard_read(connection, head.lineage, state.kin.dealings)
            if changes.charter:
                amend = update(lineages).where(lineages.c.name == head.lineage)
                connection.execute(amend, {"charter": encode(changes.charter)})
            for kind, document in _documents(state, changes):
                sealed = {"body": encode(document), "audit_seq": audit_seq, "audit_hash": audit_hash}
                upsert = self._database.upsert(tables.documents, *sealed)
                connection.execute(upsert, {"golem_id": head.golem_id, "kind": kind, **sealed})
            if state.stage is Stage.DEAD:
                self._pass_on(connection, state, changes)
        head.version, head.audit_seq, head.audit_hash = head.version + 1, audit_seq, audit_hash
        self._saved_s, self._unsaved = max(self._unsaved, default=self._saved_s), {}

    def is_killed(self) -> bool:
        with self._database.read() as connection:
            return bool(connection.execute(_KILLED, {"lineage": self.head.lineage}).scalar_one())

    def inbox(self) -> Sequence[Command]:
        with self._database.read() as connection:
            name = self.head.lineage
            waiting = (patches.with_patch(connection, name, command) for command in inbox.waiting(connection, name))
            return [revisions.with_code(connection, name, command) for command in waiting]

    def trades(self) -> Sequence[Trade]:
        with self._database.read() as connection:
            return records.trades(connection, self.head.lineage, golem_id=self.head.golem_id)

    def _claim(self, connection: Connection, row: dict[str, Any]) -> None:
        head = self.head
        if connection.execute(_ADVANCE, {"golem": head.golem_id, "read": head.version, **row}).rowcount != 1:
            raise StaleVersion(f"{head.golem_id} has moved on from version {head.version}.")

    def _refuse_if_killed(self, connection: Connection) -> None:
        # The lock orders this commit against a kill: whichever comes second sees the first.
        if connection.execute(_KILLED.with_for_update(), {"lineage": self.head.lineage}).scalar_one():
            raise LineageKilled(f"{self.head.lineage} has been killed.")

    def _chain(self, changes: Changes, payloads: list[str]) -> list[dict[str, Any]]:
        events = zip(changes.events, payloads, strict=True)
        facts = [(each.time_s, each.event.type, payload) for each, payload in events if each.event.audited]
        facts += [(entry.time_s, records.LEDGER_KIND, encode(entry)) for entry in changes.entries]
        facts += [(trade.exit_s, records.TRADE_KIND, encode(trade)) for trade in changes.trades]
        rows, previous = [], self.head.audit_hash
        for seq, (time_s, kind, payload) in enumerate(facts, start=self.head.audit_seq + 1):
            row = {"seq": seq, "timestamp": time_s * 1000, "kind": kind, "payload": payload, "prev_hash": previous}
            previous = AuditRecord(seq, time_s * 1000, kind, json.loads(payload), previous).hash
            rows.append({"golem_id": self.head.golem_id, "hash": previous, **row})
        return rows

    def _write_money(self, connection: Connection, changes: Changes) -> None:
        lineage, golem_id = self.head.lineage, self.head.golem_id
        lines = [row for entry in changes.entries for row in records.ledger_rows(lineage, golem_id, entry)]
        fills = [{"lineage": lineage, "entry": e.seq, "body": encode(e.fill)} for e in changes.entries if e.fill]
        trades = [
            {"lineage": lineage, "golem_id": golem_id, "exit_s": trade.exit_s, "body": encode(trade)}
            for trade in changes.trades
        ]
        orders = [
            {"id": order_id, "lineage": lineage, "status": open_.status.value, "body": encode(open_.order)}
            for order_id, open_ in changes.orders.items()
        ]
        _insert(connection, tables.ledger, lines)
        _insert(connection, tables.fills, fills)
        _insert(connection, tables.trades, trades)
        if orders:
            connection.execute(self._database.upsert(tables.orders, "status"), orders)

    def _write_events(self, connection: Connection, changes: Changes, payloads: list[str]) -> None:
        golem_id, table = self.head.golem_id, tables.events
        rows = [
            {
                "golem_id": golem_id,
                "sequence": each.sequence,
                "tick": each.tick,
                "time_s": each.time_s,
                "type": each.event.type,
                "routine": each.event.routine,
                "payload": payload,
            }
            for each, payload in zip(changes.events, payloads, strict=True)
        ]
        _insert(connection, table, rows)
        last = changes.events[-1].sequence if rows else 0
        if last > bounds.EVENTS_KEPT and last // _PRUNE_EVERY != (last - len(rows)) // _PRUNE_EVERY:
            oldest = last - bounds.EVENTS_KEPT
            recently_aged = table.c.sequence.between(oldest - len(rows) - _PRUNE_EVERY, oldest)
            connection.execute(delete(table).where(table.c.golem_id == golem_id, recently_aged, table.c.routine))

    def _pass_on(self, connection: Connection, state: GolemState, changes: Changes) -> None:
        assert state.death is not None
        name = self.head.lineage
        mark = update(lineages).where(lineages.c.name == name)
        if changes.successor:
            insert_golem(connection, name, *changes.successor)
            connection.execute(mark, {"newest_id": changes.successor[0].identity.golem_id})
        elif state.death.successor_id is None:
            connection.execute(mark, {"ended": True})
            inbox.close(connection, name)


def _documents(state: GolemState, changes: Changes) -> Iterator[tuple[str, object]]:
    if changes.testament:
        yield "testament", changes.testament
    if changes.genome:
        yield "genome", changes.genome
    if changes.manifest:
        yield "manifest", changes.manifest
    if state.stage is Stage.DEAD:
        yield "tombstone", generation_of(state)


def _insert(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(insert(table), rows)
