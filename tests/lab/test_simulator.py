import pytest
from sqlalchemy import update

from golem.core.trading import execution
from golem.core.trading.orders import OrderStatus, Report
from golem.lab.simulator.batch import Tally, simulate, verdicts
from golem.store.journal import SqlJournal
from golem.store.tables import golems

EVERY_FAULT = {
    "crash before a call",
    "crash after a call",
    "lost reply",
    "lost completion",
    "timed-out attempt",
    "partial fill",
    "rejected order",
    "venue outage",
    "stale candles",
    "repeated or unfinished candles",
    "bad price",
    "full disk",
    "locked database",
    "kill or destroy",
    "owner's command",
}


@pytest.mark.parametrize("first", [0, 100, 200])
def test_no_fault_loses_or_doubles_a_trade(first):
    tally = Tally()
    for verdict in verdicts(range(first, first + 100)):
        tally.add(verdict)
    assert tally.failures == {}
    assert set(tally.faults) == EVERY_FAULT
    assert tally.fills > 200
    assert tally.deaths > tally.seeds


def test_a_seed_gives_the_same_run_in_any_process_and_any_order():
    here = Tally()
    for verdict in verdicts(reversed(range(6))):
        here.add(verdict)
    assert simulate(range(6), processes=1) == here


def send_before_save(patch):
    real = execution.dispatch

    def dispatch(life):
        for open_ in life.state.estate.book.orders:
            life.ports.venue.submit(open_.order)
        real(life)

    patch.setattr(execution, "dispatch", dispatch)


def no_version_guard(patch):
    def claim(journal, connection, row):
        connection.execute(update(golems).where(golems.c.id == journal.head.golem_id), row)

    patch.setattr(SqlJournal, "_claim", claim)


def no_kill_check(patch):
    patch.setattr(SqlJournal, "_refuse_if_killed", lambda journal, connection: None)


def give_up_without_cancelling(patch):
    def send_or_give_up(life, open_):
        if execution._is_unwanted(life, open_):
            return Report(OrderStatus.CANCELLED)
        return life.ports.venue.submit(open_.order)

    patch.setattr(execution, "_send_or_give_up", send_or_give_up)


@pytest.mark.parametrize(
    ("plant", "harm"),
    [
        (send_before_save, "sent before it was saved"),
        (no_version_guard, "a stale attempt overwrote"),
        (no_kill_check, "bought after the kill"),
        (give_up_without_cancelling, "is not booked as the venue filled it"),
    ],
)
def test_a_planted_bug_is_caught_by_the_harm_it_does(monkeypatch, plant, harm):
    plant(monkeypatch)
    assert any(harm in violation for verdict in verdicts(range(300)) for violation in verdict.violations)
