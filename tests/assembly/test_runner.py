import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from sqlalchemy import update

from golem.assembly.planning import make_plan
from golem.assembly.runner import Runner, UnknownGolem
from golem.control import inspection
from golem.control.births.founding import set_pace
from golem.core.errors import GolemError, StaleVersion
from golem.core.payloads import Stage, Step
from golem.lab.backtest import backtest
from golem.markets.pinning import pack
from golem.store import tables
from golem.store.database import StoreUnavailable
from tests.stored import Live, Stored, Watched, everything_in, finish, plan_of, rows_of, undisturbed
from tests.world import candles_from, write_candles

BREAKS_AT_THE_FIFTH_CANDLE = """
import time
from golem.strategies import Buy, Strategy, state

class Breaks(Strategy):
    seen = state(0)

    def on_candle(self, view):
        self.seen += 1
        while self.seen == 5:
            {misdeed}
        return Buy(usd=100) if self.seen in (2, 8) else None
"""


def breaking(tmp_path, misdeed, **fields):
    (source := tmp_path / "breaks.py").write_text(BREAKS_AT_THE_FIFTH_CANDLE.format(misdeed=misdeed))
    return plan_of(source, **fields)


class Meddled:
    """Wraps a journal, and runs a test's own code around each commit."""

    def __init__(self, before=lambda changes: None, after=lambda state: None):
        self._before, self._after = before, after

    def __call__(self, journal):
        self._journal = journal
        return self

    def __getattr__(self, name):
        return getattr(self._journal, name)

    def commit(self, state, windows, changes):
        self._before(changes)
        self._journal.commit(state, windows, changes)
        self._after(state)


@pytest.mark.parametrize("cold", [False, True], ids=["warm", "cold"])
def test_a_stored_lineage_with_a_stateful_strategy_lives_the_life_of_its_backtest(database, cold):
    result = Stored(database, plan_of(), cold=cold).finish().result
    assert len(result.generations) == 2 and result.trades
    assert (result.digest, result.generations) == (undisturbed().digest, undisturbed().generations)


def test_a_template_with_no_cache_lives_the_life_of_its_backtest(database):
    fields = {"name": "alice", "template_id": "sma-cross", "from": "2023-01-01", "to": "2023-01-04", "credit": 0.6}
    plan = make_plan(fields, ["fast=2", "slow=5"])
    result = Stored(database, plan, cold=True).finish().result
    assert result.trades
    assert result.digest == backtest(plan).result.digest


def test_a_pace_keeps_routine_events_and_changes_no_result(database):
    fast, paced = Stored(database, plan_of(name="fast")).finish(), Stored(database, plan_of(), pace=200).finish()
    assert (len(fast.events("heartbeat.tick")), len(paced.events("heartbeat.tick"))) == (0, 48)
    assert paced.result.digest == undisturbed().digest


def test_a_slow_or_paused_replay_rests_between_steps(database):
    stored = Stored(database, plan_of(), pace=0.1).start()
    stored.step()
    assert (stored.outcome.tick, stored.outcome.rest_s) == (1, 10)
    set_pace(database, stored.lineage, 0)
    stored.step()
    assert (stored.outcome.tick, stored.outcome.rest_s) == (2, 0)
    stored.post("pause")
    stored.step()
    assert (stored.outcome.next_step, stored.outcome.rest_s) == (Step.GUARD_PULSE, 15)


def test_a_batch_ends_by_itself_with_every_tick_committed(database):
    stored = Stored(database, plan_of()).start()
    outcome = stored.runner.run("alice-g0", Step.TICK)
    assert outcome.next_step is Step.TICK
    assert 1 < outcome.tick == stored.state.heartbeat.tick


def test_two_workers_racing_one_lineage_end_with_the_digest_of_one(database):
    def work(_):
        runner = Runner(database)
        start.wait()
        while not stored.lineage.ended:
            with suppress(StaleVersion):
                finish(runner, stored.lineage.newest_id)

    stored, start = Stored(database, plan_of()), threading.Barrier(2)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))
    assert stored.result.digest == undisturbed().digest
    assert stored.problems == []


def test_workers_that_take_turns_never_act_on_what_they_cached(database):
    first = Stored(database, plan_of())
    second = Stored(database)
    while first.step() | second.step():
        pass
    assert first.result.digest == undisturbed().digest


def test_an_attempt_that_is_overtaken_fails_without_reporting_trouble(database):
    stored = Stored(database, plan_of()).start()
    overtaken = Stored(database, ports={"journal": Meddled(before=lambda _: stored.step())})
    with pytest.raises(StaleVersion):
        overtaken.runner.run("alice-g0", Step.TICK)
    assert (stored.state.heartbeat.tick, stored.golem.trouble) == (1, None)


def test_a_step_that_is_not_due_changes_nothing_and_names_the_one_that_is(database):
    stored = Stored(database, plan_of()).start()
    before = everything_in(database)
    assert stored.runner.run("alice-g0", Step.FUND_WALLET).next_step is Step.TICK
    assert everything_in(database) == before


def test_a_kill_between_a_buy_signal_and_its_commit_sends_no_order(database):
    venue, journal = Watched(), Meddled(before=lambda changes: changes.opens_exposure and stored.post("kill"))
    stored = Stored(database, plan_of(), ports={"venue": venue, "journal": journal})
    stored.run_to_end()
    assert (venue.submitted, stored.state.death.cause) == ([], "owner_kill")
    assert stored.wallet == {"USDC": 10_000_000_000}


@pytest.mark.parametrize(
    ("misdeed", "told"), [("1 / 0", "ZeroDivisionError"), ("time.sleep(0.01)", "gave no answer")], ids=["raise", "hang"]
)
def test_a_strategy_that_breaks_is_stopped_where_its_backtest_stops_it(database, tmp_path, misdeed, told):
    plan = breaking(tmp_path, misdeed, strategy_timeout_seconds=1)
    result = Stored(database, plan).finish().result
    assert told in result.strategy_fault
    assert (result.buys, result.sells) == (1, 1)
    assert result.digest == backtest(plan).result.digest


def test_a_kill_does_not_wait_out_the_timeout_of_a_strategy_that_hangs(database, tmp_path):
    stored = Stored(database, breaking(tmp_path, "time.sleep(0.01)", strategy_timeout_seconds=600))
    stored.run_until(lambda stored: stored.state.heartbeat.tick == 4)
    polls = []

    def kill_once_it_hangs():
        polls.append(None)
        assert len(polls) < 100
        if len(polls) == 5:
            stored.post("kill")

    stored.runner.run("alice-g0", Step.TICK, kill_once_it_hangs)
    assert set(stored.run_to_end().wallet) == {"USDC"}


def test_a_failing_step_is_shown_as_trouble_until_it_succeeds(database):
    def full_disk(_):
        if failures:
            raise failures.pop()

    failures = []
    stored = Stored(database, plan_of(), ports={"journal": Meddled(before=full_disk)}).hold()
    failures.append(StoreUnavailable("the disk is full"))
    with pytest.raises(StoreUnavailable):
        stored.step()
    assert "tick failed, and is being retried" in stored.golem.trouble
    assert "the disk is full" in inspection.trouble(database, "alice")
    stored.step()
    assert stored.golem.trouble is None
    assert stored.run_to_end().result.digest == undisturbed().digest


def test_a_last_commit_whose_reply_is_lost_leaves_no_trouble_on_the_dead(database):
    def lose_the_reply(state):
        if state.stage is Stage.DEAD:
            raise StoreUnavailable("the connection was closed")

    stored = Stored(database, plan_of(), ports={"journal": Meddled(after=lose_the_reply)})
    with pytest.raises(StoreUnavailable):
        stored.run_to_end()
    stored.step()
    assert stored.outcome.successor_id == "alice-g1"
    assert inspection.trouble(database, "alice-g0") is None


def test_a_golem_that_the_database_lacks_is_named(database):
    with pytest.raises(UnknownGolem, match="alice-g0"):
        Runner(database).run("alice-g0", Step.TICK)


def test_the_candle_file_and_the_strategy_may_be_deleted_once_founded(database, tmp_path):
    (source := tmp_path / "holder.py").write_text(Live.SOURCE.read_text())
    plan = plan_of(source, data=write_candles(tmp_path / "eth-usd.csv", candles_from(range(100, 120))))
    expected, stored = backtest(plan).result, Stored(database, plan)
    Stored(database, plan.renamed("bob"))
    source.unlink()
    (tmp_path / "eth-usd.csv").unlink()
    assert (stored.finish().result.digest, expected.trades) == (expected.digest, 1)
    assert len(rows_of(database, tables.candle_sets)) == 1


def test_stored_candles_that_have_changed_are_not_traded_on(database):
    stored = Stored(database, plan_of())
    with database.write() as connection:
        connection.execute(update(tables.candle_sets).values(packed=zlib.compress(pack(candles_from([1, 2])))))
    with pytest.raises(GolemError, match="do not match their hash"):
        stored.finish()
    assert "Restore a backup" in stored.golem.trouble
