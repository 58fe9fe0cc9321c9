import math
from dataclasses import replace

import pytest

from golem.assembly.planning import make_plan
from golem.core.errors import BadInput, GolemError
from golem.lab.backtest import backtest
from golem.lab.tuning.search import Effort, Search
from golem.lab.tuning.trial import Job, run_trial
from golem.strategies import Buy, Exits, Sell
from tests.lab.tuning.calibration import FREE, log_returns, write_market
from tests.trading_fakes import script_source, write_strategy
from tests.world import candles_from, write_candles

SHORT = ["fast=3..12", "slow=15..40"]
WINDOW = """
class Window(Strategy):
    enter = param(0, tunable=True)
    fault_at = param(-1)
    seen = state(0)

    def on_candle(self, view):
        self.seen += 1
        if self.seen == self.fault_at:
            raise ValueError("out of luck")
        return Buy() if self.seen == self.enter else None
"""


@pytest.fixture
def tune(tmp_path):
    def search(returns, asked=SHORT, *, settings=(), effort=Effort(trials=4), **fields):  # noqa: B008
        data = write_market(tmp_path / "market.csv", returns)
        return Search({"data": data, **fields}, settings, asked, effort).run()

    return search


def test_it_seldom_calls_the_winner_of_a_random_walk_real(tune):
    walks = [log_returns(seed, 600, clustered=seed % 2) for seed in range(20)]
    verdicts = [tune(walk, plain=True, **FREE).verdict for walk in walks]
    assert verdicts.count("real") <= 2
    assert verdicts.count("luck") >= 12  # so it is the test that turns them down, and not a lack of trades


@pytest.mark.parametrize(("seed", "trend"), [(0, 0.35), (1, 0.45), (2, 0.6)])
def test_it_finds_a_planted_trend_after_costs(tune, seed, trend):
    found = tune(log_returns(seed, 1200, trend=trend, regime=80))
    assert found.real
    assert found.unseen.return_pct > 0


def test_a_rising_market_is_not_skill(tune):
    found = tune(log_returns(0, 1200, drift=0.15), **FREE)
    assert found.unseen.return_pct > 30
    assert not found.real


def test_good_timing_that_fees_eat_is_not_real(tune):
    costs = {"fee_bps": 700, "settings": ["max_drawdown_pct=none", "daily_loss_pct=none"]}
    found = tune(log_returns(1, 1200, trend=0.45, regime=60), **costs)
    assert (found.verdict, found.real) == ("loses", False)


def test_no_choice_depends_on_the_candles_that_it_is_scored_on(tune):
    returns, effort = log_returns(3, 500), Effort(trials=8)
    found = tune(returns, effort=effort)
    other_holdout = tune(returns[:400] + log_returns(4, 100, trend=1, regime=10), effort=effort)
    assert other_holdout.holdout != found.holdout
    assert (other_holdout.ranking, other_holdout.folds) == (found.ranking, found.folds)
    other_future = tune(returns[:160] + log_returns(4, 340, trend=1, regime=10), effort=effort)
    assert [fold.chosen for fold in other_future.folds[:2]] == [fold.chosen for fold in found.folds[:2]]
    assert other_future.ranking != found.ranking


def test_the_returns_are_those_of_the_prices_less_the_cost_of_each_trade(tune, tmp_path):
    strategy = write_strategy(tmp_path, WINDOW)
    found = tune([0.001] * 100, ["enter=1"], strategy=strategy, fee_bps=100, slippage_bps=0)
    stretches = [*(fold.unseen for fold in found.folds), found.holdout]
    span, holdout = math.exp(0.016), math.exp(0.020)
    expected = [span * 0.99, span, span, span * 0.99, holdout * 0.99**2]
    assert [1 + each.return_pct / 100 for each in stretches] == pytest.approx(expected, rel=1e-6)
    assert found.unseen.buy_and_hold_pct == pytest.approx(100 * math.expm1(0.084))
    assert (found.unseen.untuned_pct, found.verdict) == (0, "too_little_data")


@pytest.mark.parametrize(
    "fields",
    [{}, {"template_id": "trend-following"}, {"strict_mortality": True}, {"auto_respawn": False}],
    ids=str,
)
def test_a_trial_makes_what_a_backtest_without_learning_makes_through_stops_limits_and_deaths(tmp_path, fields):
    data = write_market(tmp_path / "market.csv", log_returns(5, 500, trend=0.3, regime=40))
    plan = make_plan({"data": data, "credit": 2, **fields}, ["stop_loss_pct=0.01", "max_trade_usd=100"])
    whole = backtest(replace(plan, charter=replace(plan.charter, learning="off"))).result
    assert whole.clipped_signals
    (span,) = run_trial(Job(plan.charter, (0, 500)), plan.candles).spans
    assert (100 * math.expm1(span.log_return), span.trades) == (pytest.approx(whole.return_pct), whole.trades)


def test_a_stop_counts_from_the_next_candle_and_a_signal_from_the_open_that_it_fills_at(tmp_path):
    prices = [100, 100, 100, 100, 100, (100, 100, 80, 80), 80]
    strategy = write_strategy(tmp_path, script_source({0: Buy(), 1: Sell(), 3: Buy()}, Exits(stop_loss=0.05)))
    plan = make_plan({"data": write_candles(tmp_path / "a.csv", candles_from(prices)), "strategy": strategy})
    assert run_trial(Job(plan.charter, (0, 7)), plan.candles).shares == [(1, 1), (2, 0), (4, 1), (6, 0)]


def test_combinations_that_the_strategy_objects_to_are_counted_and_use_up_no_trial(tune):
    found = tune(log_returns(0, 100), ["fast=5,10,20", "slow=10,20"], effort=Effort(trials=50))
    assert (found.combinations, found.trials, found.skipped) == (6, 3, 3)
    assert "must be below" in found.first_skipped.why
    with pytest.raises(BadInput, match="refused all 2 combinations"):
        tune(log_returns(0, 100), ["fast=60,70"])


def test_a_trial_that_faults_is_reported_and_not_ranked(tune, tmp_path):
    strategy = write_strategy(tmp_path, WINDOW)
    found = tune([0.001] * 100, ["enter=1", "fault_at=-1,10"], strategy=strategy)
    assert [each.values["fault_at"] for each in found.ranking] == [-1]
    assert [(each.values["fault_at"], "out of luck" in each.why) for each in found.faults] == [(10, True)]
    assert tune([0.001] * 100, ["fault_at=90"], strategy=strategy).verdict == "faulted"
    with pytest.raises(GolemError, match="Every trial faulted"):
        tune([0.001] * 100, ["fault_at=5,6"], strategy=strategy)


def test_a_strategy_that_does_not_repeat_itself_is_noticed(tune, tmp_path):
    source = "import itertools\nRUNS = itertools.count()\n" + WINDOW.replace("self.enter", "1 + next(RUNS) // 80")
    found = tune([0.001] * 100, ["enter=1"], strategy=write_strategy(tmp_path, source))
    assert any("traded differently" in warning for warning in found.warnings)


def test_a_lone_peak_is_warned_of(tune, tmp_path):
    returns = [0.0] * 100
    returns[10] = 0.2
    found = tune(returns, ["enter=10,11"], strategy=write_strategy(tmp_path, WINDOW), **FREE)
    assert (found.winner, [each.values for each in found.neighbours]) == ({"enter": 10}, [{"enter": 11}])
    assert any("lone peak" in warning for warning in found.warnings)


def test_several_processes_find_what_one_does(tune):
    returns, effort = log_returns(0, 300), Effort(trials=4)
    assert tune(returns, effort=replace(effort, processes=2)) == tune(returns, effort=effort)


def test_too_few_candles_to_split_and_a_live_market_are_refused(tune):
    with pytest.raises(BadInput, match="Too little data: 20 candles"):
        tune(log_returns(0, 20))
    with pytest.raises(BadInput, match="candles that end"):
        Search({"market": "synthetic:live"}, (), (), Effort())
