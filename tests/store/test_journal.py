import pytest
from sqlalchemy import event

from golem.control import inspection
from golem.core import bounds
from golem.core.errors import LineageKilled, StaleVersion
from golem.core.events.living import Suppressed
from golem.core.payloads import Stage, Step
from golem.core.trading import execution
from golem.core.trading.orders import Side
from golem.store import tables
from tests.stored import Stored, everything_in, plan_of, rows_of


class PowerCut(Exception):
    pass


class Fuse:
    """Fails the statement that follows `left` others."""

    def __init__(self, database):
        self.left = None
        event.listen(database.engine, "before_cursor_execute", self._burn)

    def _burn(self, *statement):
        if self.left == 0:
            self.left = None
            raise PowerCut
        self.left = self.left and self.left - 1


def at_the_hand_over(stored):
    return stored.run_until(lambda stored: stored.outcome and stored.outcome.next_step is Step.LEGACY)


def selling(stored):
    return stored.run_until(lambda stored: stored.book.has_order(Side.SELL))


@pytest.mark.parametrize(
    ("reach", "step", "written"),
    [
        (selling, Step.TICK, {"golems", "windows", "ledger", "fills", "orders", "trades", "events", "audit"}),
        (
            at_the_hand_over,
            Step.LEGACY,
            {"golems", "lineages", "windows", "ledger", "events", "audit", "documents", "memories"},
        ),
    ],
)
def test_a_commit_cut_at_any_statement_stores_nothing(database, reach, step, written):
    stored, fuse = reach(Stored(database, plan_of())), Fuse(database)
    for statements in range(100):
        loaded = stored.load()
        loaded.step(step)
        before, fuse.left = everything_in(database), statements
        try:
            loaded.life.commit()
            break
        except PowerCut:
            assert everything_in(database) == before
    fuse.left = None
    assert statements >= len(written)
    assert {name for name, rows in everything_in(database).items() if rows != before[name]} == written


def test_of_two_attempts_that_read_one_version_only_the_first_commits(database):
    stored = Stored(database, plan_of()).start()
    first, second = stored.load(), stored.load()
    first.step(Step.TICK)
    second.step(Step.TICK)
    first.life.commit()
    before = everything_in(database)
    with pytest.raises(StaleVersion, match="alice-g0"):
        second.life.commit()
    assert everything_in(database) == before


def test_after_a_kill_an_entry_is_refused_and_an_exit_is_not(database):
    stored = Stored(database, plan_of()).hold()
    buyer, seller, earlier = stored.load().life, stored.load().life, len(rows_of(database, tables.orders))
    stored.post("kill")
    execution.place(buyer, Side.BUY, 50_000_000, 10_000, "late")
    with pytest.raises(LineageKilled):
        execution.dispatch(buyer)
    assert len(rows_of(database, tables.orders)) == earlier

    execution.place(seller, Side.SELL, stored.wallet["SYN"], 10_000, "late")
    execution.dispatch(seller)
    assert set(stored.wallet) == {"USDC"}


def test_after_a_kill_no_successor_is_recorded(database):
    stored = at_the_hand_over(Stored(database, plan_of()))
    dying = stored.load()
    dying.step(Step.LEGACY)
    stored.post("kill")
    with pytest.raises(LineageKilled):
        dying.life.commit()
    stored.run_to_end()
    assert [row.lifecycle for row in rows_of(database, tables.golems)] == [Stage.DEAD]
    assert set(stored.wallet) == {"USDC"}


def test_a_window_stays_bounded_and_loads_as_it_was(database):
    stored = Stored(database, plan_of()).start()
    life = stored.load().life
    for commit in range(50):
        for point in range(20):
            life.windows.moves.add(20.0 * commit + point)
        life.commit()
    rows = rows_of(database, tables.windows, tables.windows.c.series == "moves")
    assert sum(len(row.points) // 8 for row in rows) < 2 * life.windows.moves.capacity
    moves = stored.load().life.windows.moves
    assert (list(moves.points), moves.count, moves.median()) == (list(range(900, 1000)), 1000, 949.5)


def test_old_routine_events_are_dropped_and_all_others_kept(database):
    stored = Stored(database, plan_of()).start()
    life = stored.load().life
    for number, size in enumerate([170, 3_000, 499, 1, 6_500, 170, 170, 170, 1_100, 170, 170]):
        life.alert("marker", str(number))
        for _ in range(size):
            life.emit(Suppressed("quiet"))
        life.commit()
    rows = rows_of(database, tables.events)
    assert bounds.EVENTS_KEPT - 20 < sum(row.routine for row in rows) <= bounds.EVENTS_KEPT + 500
    newest = range(life.state.seq - bounds.EVENTS_KEPT + 1, life.state.seq + 1)
    assert [row.sequence for row in rows[-len(newest) :]] == list(newest)
    assert [alert.message for alert in stored.alerts("marker")] == [str(number) for number in range(11)]


def test_each_round_trip_belongs_to_the_golem_that_closed_it(database):
    Stored(database, plan_of()).finish()
    first, second, both = (inspection.trades(database, name) for name in ("alice-g0", "alice-g1", "alice"))
    assert first and second
    assert first + second == both
