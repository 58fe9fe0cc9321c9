from dataclasses import replace
from itertools import count
from random import Random

import pytest
from sqlalchemy import update

from golem.core.mind import counsel, sizing
from golem.core.mind.grimoire import Shelf
from golem.core.mind.records import Episode
from golem.core.trading import execution
from golem.core.trading.orders import OrderStatus, Report
from golem.lab.simulator.batch import Tally, simulate, verdicts
from golem.lab.simulator.scenario import scenario_of
from golem.store import model_calls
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
    "owner's word on the mind",
    "lost index",
    "failed fork",
    "slow model",
    "model error",
    "model nonsense",
}
EVERY_THOUGHT = {"dream", "whole dream", "dream cut short", "promotion", "entry changed by a rule", "model call"}


@pytest.mark.timeout(600)
def test_no_fault_loses_or_doubles_a_trade_or_lets_a_mind_overstep():
    tally = Tally()
    for verdict in verdicts(range(100)):
        tally.add(verdict)
    assert tally.failures == {}
    assert set(tally.faults) == EVERY_FAULT
    assert set(tally.thoughts) == EVERY_THOUGHT
    assert tally.fills > 150
    assert tally.deaths > tally.seeds


def test_a_seed_gives_the_same_run_in_any_process_and_any_order():
    here = Tally()
    for verdict in verdicts(reversed(range(6))):
        here.add(verdict)
    assert simulate(range(6), processes=1) == here


def is_caught(harm, suits):
    """Only seeds whose scenario suits are run, since some harm needs a rare turn of events."""
    seeds = (seed for seed in range(2_000) if suits(scenario_of(Random(f"simulator {seed}"), seed)))
    return any(harm in violation for verdict in verdicts(seeds) for violation in verdict.violations)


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
    assert is_caught(harm, lambda each: not each.schooled and each.fault_rate > 0.05 and each.killed_at_attempt)


def let_rules_on_trial_act(patch):
    patch.setattr(sizing, "standing", lambda entry, learning: "acted")


def dream_without_a_budget(patch):
    real = counsel.pay_offline
    patch.setattr(counsel, "pay_offline", lambda life, budget: sum(real(life, 2_000) for _ in range(5)))


def forget_model_calls(patch):
    reserve, numbers = model_calls.SqlCallBook.reserve, count()
    patch.setattr(model_calls.SqlCallBook, "recall", lambda book, key: None)
    patch.setattr(
        model_calls.SqlCallBook, "reserve", lambda book, claim: reserve(book, replace(claim, key=str(next(numbers))))
    )


def ignore_the_cap(patch):
    patch.setattr(model_calls, "_objection", lambda claim, micros, spend: None)


def leave_outcomes_unsaved(patch):
    put = Shelf.put

    def put_once(shelf, item):
        if not (isinstance(item, Episode) and item.number in shelf.items):
            put(shelf, item)

    patch.setattr(Shelf, "put", put_once)


@pytest.mark.parametrize(
    ("plant", "suits", "harm"),
    [
        (let_rules_on_trial_act, lambda each: True, "changed a trade without the right"),
        (dream_without_a_budget, lambda each: each.seamless, "of a budget of"),
        (forget_model_calls, lambda each: each.model_cap_micros, "the model was paid twice"),
        (ignore_the_cap, lambda each: each.model_cap_micros == 2_000, "over the cap"),
        (leave_outcomes_unsaved, lambda each: each.seamless, "the Grimoire is not that of an undisturbed life"),
    ],
)
def test_a_bug_planted_in_the_mind_is_caught_by_the_harm_it_does(monkeypatch, plant, suits, harm):
    plant(monkeypatch)
    assert is_caught(harm, lambda each: each.schooled and suits(each))
