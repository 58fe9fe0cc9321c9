"""Which lives call the installation's model, and what becomes of one that has none."""

import pytest

import golem
from golem.cli.flags import LifeFlags
from golem.control import inspection
from golem.control.births import founding
from golem.core.events.trading import OwnerAlert
from golem.core.payloads import Step
from golem.lab import backtest as loop
from golem.strategies.watchdog import Watch
from tests.counselled import CHEAP, sensible
from tests.models import Act, ModelServer
from tests.stacks import Home
from tests.world import candles_from, write_candles
from worker.serve import _runner

PRICES = [100, 99, 98, 99, 100, 101, 102, 101]


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ModelServer(sensible, CHEAP) as started:
        for name, value in (started.environment() | {"GOLEM_HOME": str(tmp_path / "home")}).items():
            monkeypatch.setenv(name, value)
        yield started


@pytest.fixture
def data(tmp_path):
    return write_candles(tmp_path / "prices.csv", candles_from(PRICES))


def test_a_backtest_calls_a_configured_model_only_when_asked_and_its_report_calls_none(server, data, tmp_path):
    assert (golem.backtest(data).real_cost, server.requests) == (0, [])
    result = golem.backtest(data, llm=True)
    result.write_report(tmp_path / "report.html")
    assert round(result.real_cost * 1_000_000) == server.bill_micros > 0
    assert result.net_return_pct == pytest.approx(result.return_pct - 100 * result.real_cost / result.capital)


def test_a_backtest_from_python_warns_when_its_model_fails(server, data):
    server.answer = lambda request: Act(status=503)
    with pytest.warns(UserWarning) as warned:
        golem.backtest(data, llm=True)
    assert "HTTP 503" in str(warned[0].message)


def test_a_backtest_that_the_watchdog_starts_over_pays_once(server, data, monkeypatch):
    monkeypatch.setattr(loop, "supervise", lambda work: (work(Watch()), work(Watch()))[1])
    assert round(golem.backtest(data, llm=True).real_cost * 1_000_000) == server.bill_micros > 0


def lived_by_a_worker(home, plan):
    founding.found(home.database, plan, 0)
    runner, step = _runner(home.settings, home.database), Step.VALIDATE_MANIFEST
    while step:
        step = runner.run("alice-g0", step).next_step
    assert inspection.result(home.database, "alice").candles == len(PRICES)
    events = inspection.EventReader(home.database, "alice", [OwnerAlert.type]).read()
    return [each.event.message for _, each in events if each.event.rule == "model"]


def test_a_stored_replay_calls_no_model_unless_it_was_founded_to(server, data, tmp_path):
    assert lived_by_a_worker(Home(tmp_path), LifeFlags(name="alice", data=data).plan()) == server.requests == []


@pytest.mark.parametrize(("unset", "cause"), [("URL", "GOLEM_LLM_URL was not set"), ("MODEL", "must name a model")])
def test_a_worker_with_no_usable_model_runs_its_golems_and_says_so_once(
    server, data, tmp_path, monkeypatch, unset, cause
):
    plan = LifeFlags(name="alice", data=data, llm=True).plan()
    monkeypatch.delenv(f"GOLEM_LLM_{unset}")
    (told,) = lived_by_a_worker(Home(tmp_path), plan)
    assert cause in told
