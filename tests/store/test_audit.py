import json
import re
from dataclasses import replace

import pytest
from sqlalchemy import and_, delete, insert, update

from golem.control import inspection
from golem.core.audit import AuditRecord
from golem.store import tables
from golem.store.audit import audit
from golem.store.codec import encode
from golem.store.tables import documents, golems, paper_wallets, trades
from tests.stored import Live, Stored, golem_command, plan_of, rows_of, settings_for


@pytest.fixture
def stored(database):
    """In its second generation, holding a position."""
    return Stored(database, plan_of()).run_until(lambda stored: stored.lineage.newest_id == "alice-g1").start().hold()


def problems_after(stored, *statements):
    """Tampers, audits, and takes it all back."""
    with stored.database.write() as connection:
        for statement in statements:
            assert connection.execute(statement).rowcount
        problems = audit(connection, "alice").problems
        connection.rollback()
    return "\n".join(problems)


def just(table, row):
    return and_(*(column == getattr(row, column.name) for column in table.primary_key))


def altered(value):
    if isinstance(value, int):
        return [value + 10_000]
    nudged = re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 5) % 10), value or "")
    return [other for other in (nudged, "garbage") if other != value]


NAMED = {
    "ledger": lambda row: f"ledger entry {row.entry}, line {row.line}",
    "fills": lambda row: f"the fill of ledger entry {row.entry} ",
    "audit": lambda row: f"audit record {row.seq} of {row.golem_id} ",
}


@pytest.mark.parametrize("name", NAMED)
def test_a_row_that_is_changed_in_any_column_deleted_or_added_is_named(stored, name):
    table = tables.METADATA.tables[name]
    rows = rows_of(stored.database, table)
    for row in (rows[0], rows[len(rows) // 2]):
        for column, value in row._asdict().items():
            for other in altered(value):
                told = problems_after(stored, update(table).where(just(table, row)).values({column: other}))
                assert NAMED[name](row) in told, (column, other)
        assert NAMED[name](row) in problems_after(stored, delete(table).where(just(table, row)))
    counter = "seq" if name == "audit" else "entry"
    for number in (0, 5_000):
        told = problems_after(stored, insert(table).values({**rows[-1]._asdict(), counter: number}))
        assert re.search(rf"(record|entry) {number}\b.* is not in the audit chain", told)
    assert stored.problems == []


def test_a_chain_that_is_cut_short_extended_or_rehashed_is_caught(stored):
    chain = tables.audit
    of_the_dead = chain.c.golem_id == "alice-g0"
    *_, before, last = rows_of(stored.database, chain, of_the_dead)
    cut = delete(chain).where(just(chain, last))
    assert f"alice-g0 ends at record {before.seq}, but its head is record {last.seq}" in problems_after(stored, cut)

    new_head = update(golems).where(golems.c.id == "alice-g0").values(audit_seq=before.seq, audit_hash=before.hash)
    assert f"tombstone of alice-g0 seals audit record {last.seq}" in problems_after(stored, cut, new_head)

    extra = AuditRecord(last.seq + 1, last.timestamp, last.kind, json.loads(last.payload), last.hash)
    added = insert(chain).values(last._asdict() | {"seq": extra.seq, "prev_hash": last.hash, "hash": extra.hash})
    assert f"record {extra.seq} of alice-g0 is not in the audit chain" in problems_after(stored, added)

    forged = AuditRecord(before.seq, before.timestamp, before.kind, {}, before.prev_hash)
    rehashed = update(chain).where(just(chain, before)).values(payload="{}", hash=forged.hash)
    assert f"audit record {last.seq} of alice-g0 has been changed" in problems_after(stored, rehashed)


def test_a_testament_that_is_edited_resealed_or_deleted_is_caught(stored):
    edited = replace(inspection.testament(stored.database, "alice"), what_i_learned=["Buy the top."])
    its_row = documents.c.kind == "testament"
    edits = [update(documents).where(its_row).values(body=body) for body in ("{", encode(edited))]
    edits += [update(documents).where(its_row).values(body=encode(edited.sealed())), delete(documents).where(its_row)]
    for edit in edits:
        assert "the testament of alice-g0" in problems_after(stored, edit)


def test_a_round_trip_that_is_changed_or_deleted_is_named(stored):
    second = just(trades, rows_of(stored.database, trades)[1])
    for change in ({"body": "{}"}, {"golem_id": "alice-g1"}, {"exit_s": 0}, {"lineage": "bob"}):
        assert "round trip 2 " in problems_after(stored, update(trades).where(second).values(change)), change
    assert "round trip 2 " in problems_after(stored, delete(trades).where(second))


def test_a_state_or_a_wallet_that_disagrees_with_the_ledger_is_caught(stored):
    def with_state(text):
        return problems_after(stored, update(golems).where(golems.c.id == "alice-g1").values(state=text))

    richer, longer_lived = stored.state, stored.state
    richer.estate.book.cash_micros += 1
    longer_lived.credit.balance += 1
    assert "alice-g1 believes it holds" in with_state(encode(richer))
    assert "micros of credit" in with_state(encode(longer_lived))
    assert "the state of alice-g1 cannot be read" in with_state("{}")
    for gone in ("alice-g0", "alice-g1"):
        assert f"{gone} has no stored state" in problems_after(stored, delete(golems).where(golems.c.id == gone))
    for balances in ('{"USDC": 1}', "[]", "garbage"):
        assert "the venue's wallet" in problems_after(stored, update(paper_wallets).values(balances=balances))


@pytest.mark.parametrize(
    "fields", [{}, {"plain": True}, {"immortal": True}, {"mode": "self_hosted"}], ids=lambda fields: str(*fields)
)
def test_a_sound_lineage_passes_after_every_step_of_its_life(database, fields):
    stored, in_flight = Stored(database, plan_of(credit=0.4, to="2023-01-01T15:00:00Z", **fields)), 0
    while stored.step():
        assert stored.problems == []
        in_flight += bool(stored.book.orders)
    assert in_flight
    assert stored.problems == []


def test_a_live_lineage_passes_while_the_owner_moves_money(database):
    live = Live(database).hold()
    for kind in ("deposit", "withdraw", "top_up"):
        receipt = live.post(kind, 25)
        for _ in range(2):
            live.step()
            assert live.problems == []
        assert live.answer_to(receipt).accepted


def test_golem_audit_exits_0_when_sound_and_1_naming_the_row_when_not(stored, tmp_path, capsys):
    database, settings = stored.database, settings_for(tmp_path, stored.database)
    code, told = golem_command(capsys, settings, "audit", "alice")
    assert code == 0
    assert f"{len(rows_of(database, tables.ledger))} ledger rows agree" in told

    with database.write() as connection:
        connection.execute(update(tables.ledger).values(amount="7"))
    code, told = golem_command(capsys, settings, "audit", "alice-g0")
    assert code == 1
    assert re.fullmatch(r"alice FAILS its audit:\n  ledger entry 1, line 0: amount is '7'.* more.\n", told, re.DOTALL)
    code, told = golem_command(capsys, settings, "audit", "alice", "--json")
    assert (code, json.loads(told)["ok"]) == (1, False)
