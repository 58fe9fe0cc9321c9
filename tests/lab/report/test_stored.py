from dataclasses import replace

import pytest

from golem.assembly.planning import make_plan
from golem.assembly.runner import Runner
from golem.assembly.wiring import wire
from golem.control import inspection
from golem.control.births import founding
from golem.control.commanding import commands
from golem.core.payloads import CommandKind, Step
from golem.core.steps import next_step
from golem.lab.backtest import backtest
from golem.lab.report import report_html
from golem.lab.report.stored import stored_history
from golem.markets.live import LiveMarket
from golem.markets.synthetic import SyntheticFeed
from golem.store import tables
from golem.store.database import Database
from golem.store.paper_wallets import SqlWallets
from golem.store.schema import bring_up_to_date
from golem.strategies import Buy
from golem.strategies.watchdog import Watch
from tests.lab.report.pages import page_of
from tests.trading_fakes import script_source, write_strategy
from tests.world import START_S, candles_from, write_candles


@pytest.fixture
def store(tmp_path):
    database = Database(f"sqlite:///{tmp_path / 'golem.db'}")
    bring_up_to_date(database)
    yield database
    database.close()


@pytest.fixture
def holder(store, tmp_path):
    """It buys at 100 with $1,000 and no costs, and has seen the price reach 105."""
    data = write_candles(tmp_path / "prices.csv", candles_from([100, 100, 105, 105, 110, 120]))
    strategy = write_strategy(tmp_path, script_source({0: Buy()}))
    fields = {"name": "alice", "data": data, "strategy": strategy, "capital": 1000, "fee_bps": 0, "slippage_bps": 0}
    founding.found(store, make_plan(fields), 0)
    live(Runner(store), store, until=lambda state: state.heartbeat.tick == 3)
    return store


def live(runner, store, until=lambda state: False, each_step=lambda: None):
    while not (lineage := inspection.find(store, "alice")).ended:
        loaded = runner.load(lineage.newest_id, Watch())
        loaded.step(Step.READ_INBOX)
        while step := next_step(loaded.life):
            loaded.step(step)
            each_step()
            if until(loaded.life.state):
                loaded.life.commit()
                return
        loaded.life.commit()


def test_a_stored_lineage_gives_the_very_page_that_its_backtest_does(store):
    plan = make_plan({"name": "alice", "to": "2024-01-15", "credit": 1.5, "strict_mortality": True})
    founding.found(store, plan, 0)
    live(Runner(store), store)
    assert report_html(stored_history(store, "alice")) == report_html(backtest(plan))
    logged = inspection.EventReader(store, "alice", inspection.owners_event_types(routine=True)).read()
    assert "vitality.reading" not in {envelope.event.type for _, envelope in logged}


def test_a_lineage_that_has_not_ended_shows_its_open_position(holder):
    page = page_of(stored_history(holder, "alice"))
    assert "This lineage has not ended." in page.text
    assert "Still open: 10 COIN." in page.text
    assert page.lines["equity"] == [1000, 1000, 1000, 1050]
    assert "Here the two lines coincide." in page.text


def test_a_killed_lineage_stops_where_it_was_killed_and_lists_the_command(holder):
    commands.post(holder, "alice", CommandKind.KILL, "<b>enough</b>")
    live(Runner(holder), holder)
    page = page_of(stored_history(holder, "alice"))
    assert "Its owner killed it." in page.text
    assert "Owner: kill <b>enough</b>" in page.text
    assert "its digest will differ" in page.text
    assert page.lines["close"] == [100, 100, 100, 105]


def test_a_deposit_is_not_drawn_as_profit(holder):
    commands.post(holder, "alice", CommandKind.DEPOSIT, "1050")
    live(Runner(holder), holder)
    page = page_of(stored_history(holder, "alice"))
    assert page.lines["equity"][-3:] == [1050, 1075, 1125]  # half of the money is now idle
    assert page.lines["mindless"][-3:] == [1050, 1100, 1200]
    assert "deposits and withdrawals are left out" in page.text


def test_a_lineage_that_saw_no_price_still_has_a_page(store):
    founding.found(store, make_plan({"name": "alice", "to": "2024-01-02"}), 0)
    page = page_of(stored_history(store, "alice"))
    assert page.lines is None
    assert "No candle was read." in page.text


def test_a_live_lineage_is_drawn_with_or_without_its_feed(store, tmp_path):
    source = "from golem.strategies import *\nclass S(Strategy):\n def on_candle(self, view):\n"
    source += "  return None if view.holding else Buy()\n"
    plan = make_plan({"name": "alice", "market": "synthetic:live", "strategy": write_strategy(tmp_path, source)})
    charter = replace(plan.charter, market=replace(plan.charter.market, start_s=START_S))
    founding.found(store, replace(plan, charter=charter), 0)
    now = [START_S]
    market = LiveMarket(SyntheticFeed(0, 60), 60, 0, clock=lambda: now[-1])
    runner = Runner(store, wiring=lambda *life: wire(*life[:3], market, SqlWallets(store), *life[3:]))
    live(runner, store, lambda state: state.estate.now_s >= START_S + 1200, lambda: now.append(now[-1] + 15))

    seen = stored_history(store, "alice")
    with store.write() as connection:  # as for a lineage from before live candles were stored
        connection.execute(tables.live_candles.delete())
    history = stored_history(store, "alice")
    assert seen.candles == history.candles[1:]  # with no warm-up, it was never given the first
    fetched, recorded = page_of(history), page_of(replace(history, candles=()))
    assert len(fetched.lines["close"]) > 20 > len(recorded.lines["close"]) > 2
    for page in (page_of(seen), fetched, recorded):
        assert page.lines["equity"][-1] == round(history.result.final_equity, 2) != 10_000
        assert "without a mind is not drawn" in page.text
        assert 'market = "synthetic:live"' in page.by_id["manifest"]
