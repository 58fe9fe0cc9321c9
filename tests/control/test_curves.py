"""A lineage's worth over time, and the live candles that it is worked out from."""

import pytest
from sqlalchemy import delete

from golem.control import inspection
from golem.control.home import open_database
from golem.control.views import charts, curves
from golem.core.calendar import DAY_S, HOUR_S
from golem.core.candles import Candle
from golem.core.money import CASH
from golem.core.trading.ledger import MODEL, MODEL_BILL, OWNER_CARD, move
from golem.lab.equity import equity_curve
from golem.lab.report.stored import stored_history
from golem.markets.pinning import unpack
from golem.store import candles, records, tables
from tests.stored import Live, Stored, plan_of, settings_for
from tests.world import START_S


@pytest.fixture
def store(tmp_path):
    return open_database(settings_for(tmp_path))


def seen_by(database):
    with database.read() as connection:
        return unpack(candles.seen(connection, "alice"))


def test_every_point_agrees_with_the_golem_as_it_stood_and_with_the_whole_ledger(store):
    golem, stood = Stored(store, plan_of(to="2023-01-01T16:00:00Z", credit=0.4), pace=0.5), {}
    flows = {3: ("deposit", 5_000), 6: ("withdraw", 12_000)}
    while golem.step():
        state = golem.state
        stood.setdefault(state.estate.now_s, state.estate.performance.growth)
        curves.curve(store, "alice")  # so that the ledger is read a little at a time
        if flow := flows.pop(state.heartbeat.tick, None):
            golem.post(*flow)
    first, *points, last = curves.curve(store, "alice")
    with store.read() as connection:
        marks = equity_curve(records.entries(connection, "alice"), plan_of().candles, HOUR_S)[: len(points)]
    assert (first.nav_usd, len(points), len(golem.result.generations) > 1) == (10_000, 15, True)
    assert [point.nav_usd for point in points] == pytest.approx([mark.equity for mark in marks])
    assert [point.growth for point in points] == pytest.approx([stood[point.time_s] for point in points], rel=1e-9)
    assert points[-1].profit_usd == pytest.approx(points[-1].nav_usd - 3_000)
    assert 100 * (last.held - 1) == pytest.approx(golem.result.buy_and_hold_pct)


def test_money_paid_to_a_model_comes_off_the_net_line_from_then_on(store):
    golem = Stored(store, plan_of(to="2023-01-01T10:00:00Z"), pace=0.5).hold()
    life = golem.load().life
    life.state.meter.real += 100_000_000
    life.post(MODEL_BILL, move(100_000_000, CASH, OWNER_CARD, MODEL))
    life.commit()
    golem.finish()
    points = curves.curve(store, "alice")
    assert [round(each.growth - each.net_growth, 9) for each in points] == [
        0.01 * (each.time_s > life.state.estate.now_s) for each in points
    ]


@pytest.mark.parametrize("span_s", [0, 59, HOUR_S, 7 * DAY_S + 1, 50 * 365 * DAY_S])
@pytest.mark.parametrize("unit_s", [60, 420, DAY_S])
def test_a_step_is_whole_candles_and_keeps_to_the_number_of_points(span_s, unit_s):
    step_s = curves.step_for(span_s, unit_s, 46)
    assert (step_s % unit_s, span_s / step_s <= 46) == (0, True)


def test_a_live_lineage_keeps_each_candle_once_through_a_restart(database):
    golem = Live(database).hold()
    golem.run_until(lambda _: golem.now_s > START_S + 150)
    early = charts.chart(database, "alice").candles.time
    golem.restart().run_until(lambda _: golem.now_s > START_S + 330)
    times_s = [candle.time_s for candle in seen_by(database)]
    assert times_s == list(range(times_s[0], golem.now_s - 59, 60))
    assert early < charts.chart(database, "alice").candles.time == [time_s * 1000 for time_s in times_s]
    assert stored_history(database, "alice").candles == seen_by(database)  # the feed's own would not be flat
    (newest,), total = inspection.EventReader(database, "alice", ["action.start"]).page(5, before=(0, 10**6))
    assert (newest[1].event.permit_id, total, inspection.extensions(database, "alice")) == ("alice-g0/1", 1, 0)


def test_a_live_lineage_with_no_stored_candles_is_valued_at_its_fills(store):
    golem = Live(store).hold()
    golem.run_until(lambda _: golem.now_s > START_S + 200)
    with store.write() as connection:
        connection.execute(delete(tables.live_candles))
    assert all(9_990 < point.nav_usd <= 10_000 for point in curves.curve(store, "alice"))


def test_old_live_candles_merge_into_hours_and_then_go(database, monkeypatch):
    monkeypatch.setattr(candles, "WHOLE", 90)
    monkeypatch.setattr(candles, "KEPT_S", 4 * HOUR_S)
    minutes = [Candle(60 * n, n + 1.0, n + 3.0, n + 0.5, n + 2.0, 1.0) for n in range(335)]
    for at in range(0, len(minutes), 25):
        with database.write() as connection:
            candles.keep(database, connection, "alice", minutes[max(0, at - 5) : at + 25], 60)
    hours = [Candle(60 * (n + 59), n + 1.0, n + 62.0, n + 0.5, n + 61.0, 60.0) for n in (60, 120, 180)]
    assert seen_by(database) == hours + minutes[240:]
