"""Checking a lineage's stored records against its audit chains, its state and its wallet."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from sqlalchemy import Connection, Row, select

from golem.core.audit import GENESIS, AuditRecord
from golem.core.death.testament import Testament
from golem.core.mind.genome import Genome
from golem.core.money import CASH
from golem.core.state import GolemState, golem_id_of
from golem.core.trading.ledger import CAPITAL, CREDIT, Entry, balances_of, is_balanced
from golem.core.trading.orders import Fill
from golem.core.trading.positions import Trade
from golem.store import records, tables
from golem.store.codec import decode
from golem.venues.paper import address_of


@dataclass(slots=True)
class AuditReport:
    name: str
    audit_records: int = 0
    ledger_rows: int = 0
    problems: list[str] = field(default_factory=list)


def audit(connection: Connection, name: str) -> AuditReport:
    """It trusts no stored value to parse. A broken chain is named at its first bad record."""
    report, golems = AuditReport(name), tables.golems
    chained: list[tuple[str, Row[Any]]] = []
    rows = connection.execute(select(golems).where(golems.c.lineage == name).order_by(golems.c.generation)).all()
    report.problems += _missing_golems(connection, name, {golem.id for golem in rows})
    for golem in rows:
        query = select(tables.audit).where(tables.audit.c.golem_id == golem.id).order_by(tables.audit.c.seq)
        chain = connection.execute(query).all()
        report.audit_records += len(chain)
        report.problems += [problem] if (problem := _chain_problem(golem, list(chain))) else []
        report.problems += _seal_problems(connection, golem.id, {row.seq: row.hash for row in chain})
        report.problems += _testament_problems(connection, golem)
        report.problems += _genome_problems(connection, golem.id)
        chained += [(golem.id, row) for row in chain]
    if report.problems:  # everything else is compared with the chains
        return report
    entries = [(golem_id, decode(Entry, row.payload)) for golem_id, row in chained if row.kind == records.LEDGER_KIND]
    report.ledger_rows = sum(len(entry.lines) for _, entry in entries)
    report.problems += _ledger_problems(connection, name, entries)
    closed = [(golem_id, row.payload) for golem_id, row in chained if row.kind == records.TRADE_KIND]
    report.problems += _trade_problems(connection, name, closed)
    report.problems += _balance_problems(connection, name, rows[-1], [entry for _, entry in entries])
    return report


def _missing_golems(connection: Connection, name: str, stored: set[str]) -> Iterator[str]:
    newest_id = connection.execute(select(tables.lineages.c.newest_id).where(tables.lineages.c.name == name)).scalar()
    expected = {golem_id_of(name, generation) for generation in range(len(stored))} | {str(newest_id)}
    yield from (f"{golem_id} has no stored state." for golem_id in sorted(expected - stored))


def _chain_problem(golem: Row[Any], chain: list[Row[Any]]) -> str | None:
    previous = GENESIS
    for seq, row in enumerate(chain, start=1):
        if row.seq < seq or seq > golem.audit_seq:
            return f"audit record {row.seq} of {golem.id} is not in the audit chain."
        if row.seq != seq:
            return f"audit record {seq} of {golem.id} is missing."
        expected = None
        with suppress(ValueError, TypeError):
            expected = AuditRecord(seq, row.timestamp, row.kind, json.loads(row.payload), previous).hash
        if row.prev_hash != previous or row.hash != expected:
            return f"audit record {seq} of {golem.id} has been changed: it does not match its hash."
        previous = row.hash
    if (golem.audit_seq, golem.audit_hash) != (len(chain), previous):
        return f"the audit chain of {golem.id} ends at record {len(chain)}, but its head is record {golem.audit_seq}."
    return None


def _seal_problems(connection: Connection, golem_id: str, hashes: dict[int, str]) -> Iterator[str]:
    for row in connection.execute(select(tables.documents).where(tables.documents.c.golem_id == golem_id)).all():
        if {0: GENESIS, **hashes}.get(row.audit_seq) != row.audit_hash:
            yield f"the {row.kind} of {golem_id} seals audit record {row.audit_seq}, which is missing or changed."


def _genome_problems(connection: Connection, golem_id: str) -> Iterator[str]:
    for kind in ("genome", "seed"):
        with suppress(ValueError):
            genome = records.document(connection, golem_id, kind, Genome)
            if genome is None or genome.checksum == genome.sealed().checksum:
                continue
        yield f"the {kind} of {golem_id} does not match its checksum."


def _testament_problems(connection: Connection, golem: Row[Any]) -> Iterator[str]:
    """Whoever edits a testament can seal it again, so it is held to the checksum that its Golem kept."""
    try:
        death = decode(GolemState, golem.state).death
    except ValueError:
        yield f"the state of {golem.id} cannot be read."
        return
    kept = death.testament_checksum if death else None
    with suppress(ValueError):
        testament = records.document(connection, golem.id, "testament", Testament)
        if (testament.checksum == testament.sealed().checksum == kept) if testament else kept is None:
            return
    yield f"the testament of {golem.id} is missing, or does not match its checksum."


def _ledger_problems(connection: Connection, name: str, entries: list[tuple[str, Entry]]) -> Iterator[str]:
    ledger, fills = tables.ledger, tables.fills
    stored = {
        (row.entry, row.line): row._asdict()
        for row in connection.execute(select(ledger).where(ledger.c.lineage == name))
    }
    bodies = {row.entry: row.body for row in connection.execute(select(fills).where(fills.c.lineage == name))}
    for seq, (golem_id, entry) in enumerate(entries, start=1):
        if entry.seq != seq or not is_balanced(entry.lines):
            yield f"ledger entry {seq} is out of order, or does not add up to zero."
        for expected in records.ledger_rows(name, golem_id, entry):
            place = f"ledger entry {entry.seq}, line {expected['line']}"
            if (found := stored.pop((entry.seq, expected["line"]), None)) is None:
                yield f"{place} is missing."
            elif changed := next((column for column in expected if found[column] != expected[column]), None):
                yield f"{place}: {changed} is {found[changed]!r}, but the audit chain has {expected[changed]!r}."
        if not _is_fill(bodies.pop(entry.seq, None), entry.fill):
            yield f"the fill of ledger entry {entry.seq} is not the one in the audit chain."
    yield from (f"ledger entry {seq}, line {line} is not in the audit chain." for seq, line in stored)
    yield from (f"the fill of ledger entry {seq} is not in the audit chain." for seq in bodies)


def _is_fill(stored: str | None, expected: Fill | None) -> bool:
    with suppress(ValueError):
        return (decode(Fill, stored) if stored is not None else None) == expected
    return False


def _trade_problems(connection: Connection, name: str, chained: list[tuple[str, str]]) -> Iterator[str]:
    query = select(tables.trades).where(tables.trades.c.lineage == name).order_by(tables.trades.c.id)
    for number, (row, expected) in enumerate(zip_longest(connection.execute(query).all(), chained), start=1):
        if not (row and expected and _is_trade(row, *expected)):
            yield f"round trip {number} is not the one in the audit chain."
            return


def _is_trade(row: Row[Any], golem_id: str, payload: str) -> bool:
    return _same_json(row.body, payload) and (row.golem_id, row.exit_s) == (golem_id, decode(Trade, payload).exit_s)


def _same_json(stored: str | None, expected: str | None) -> bool:
    with suppress(ValueError, TypeError):
        return stored == expected or bool(json.loads(stored or "") == json.loads(expected or ""))
    return False


def _balance_problems(connection: Connection, name: str, newest: Row[Any], entries: list[Entry]) -> Iterator[str]:
    state = decode(GolemState, newest.state)
    book, meter, capital = state.estate.book, state.meter, balances_of(CAPITAL, entries)
    if capital != book.balances():
        yield f"the ledger holds {capital}, but {newest.id} believes it holds {book.balances()}."
    unposted = meter.total - sum(meter.posted.values()) if state.credit.funded else 0
    if (credit := balances_of(CREDIT, entries).get(CASH, 0) - unposted) != state.credit.balance:
        yield f"the ledger leaves {credit} micros of credit, but {newest.id} believes it has {state.credit.balance}."
    if state.estate.wallet and state.estate.wallet != address_of(
        name
    ):  # its wallet is on a chain, and is audited there
        return
    if not (book.orders or book.transfers):  # while money is on its way, the two rightly differ
        wallets = tables.paper_wallets
        stored = connection.execute(select(wallets.c.balances).where(wallets.c.address == address_of(name))).scalar()
        wallet: object = stored
        with suppress(ValueError, AttributeError):
            wallet = {asset: held for asset, held in json.loads(stored or "{}").items() if held}
        if wallet != capital:
            yield f"the ledger holds {capital}, but the venue's wallet holds {wallet}."
