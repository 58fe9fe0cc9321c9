from dataclasses import replace
from itertools import pairwise

import pytest

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.errors import BadInput
from golem.lab.experiment.arms import ARMS, HOLDING, IMMORTAL, INHERITING, STATIC
from golem.lab.experiment.design import Request, design_of
from golem.lab.experiment.findings import findings_of
from golem.lab.experiment.runs import Job, Outcome, jobs_of, run_all, run_job
from golem.markets import planted, synthetic
from tests.chained import script_file
from tests.core.mind.rigs import walk
from tests.trading_fakes import script_source, write_strategy
from tests.world import candles_from, write_candles

SMALL = Request(markets=["fixed"], seeds=range(2), days=14, candle_s=4 * HOUR_S)


def on_file(folder, candles, name="prices.csv", **changes):
    return design_of(replace(Request(files=[write_candles(folder / name, candles)], days=14), **changes))


def lived(design, arm, seed=0):
    return run_job(Job(design.markets[0].windows[0], seed, arm), design.candles)


def test_the_moving_edge_holds_for_ten_hours_that_move_on_after_30_days():
    truth = [held for _, held in planted.with_truth(planted.MOVING, 0, synthetic.START_S, 61 * 24, HOUR_S)]
    hours = [[hour for hour in range(24) if truth[24 * day + hour]] for day in (0, 29, 30, 60)]
    assert hours == [[*range(10)], [*range(10)], [*range(10, 20)], [*range(6), *range(20, 24)]]


def test_windows_follow_one_another_and_leave_no_candle_out(tmp_path):
    design = on_file(tmp_path, candles := walk(50, candle_s=DAY_S))
    windows = design.markets[0].windows
    assert [window.days for window in windows] == [16, 17, 17]
    assert [candle for window in windows for candle in window.candles(0, design.candles)] == candles


def test_what_no_seed_changes_is_run_once_on_a_file(tmp_path):
    design = on_file(tmp_path, walk(84, candle_s=4 * HOUR_S), seeds=range(3))
    assert len(jobs_of(design)) == 4 * 3 + 2
    assert lived(design, STATIC, seed=0) == lived(design, STATIC, seed=2)


def test_every_arm_pays_the_same_upkeep_however_little_credit_a_life_has():
    design = design_of(replace(SMALL, fields={"credit": 1}))
    outcomes = [lived(design, arm) for arm in ARMS]
    assert [outcome.deaths >= 2 for outcome in outcomes] == [False, False, False, True, True]
    for outcome in outcomes:  # 0.7 cents an hour, and a cent for each whole six hours of a life
        assert outcome.upkeep == pytest.approx(14 * (0.168 + 0.04), abs=0.01 * outcome.deaths + 1e-9)


def test_net_equity_is_the_capital_less_all_credit_spent(tmp_path):
    fields = {"strategy": write_strategy(tmp_path, script_source({})), "capital": 500}
    idle = lived(on_file(tmp_path, candles_from([100] * 14, DAY_S), fields=fields), STATIC)
    assert [earlier - later for earlier, later in pairwise(idle.net_equity[:-1])] == pytest.approx(
        [0.208] * 13, abs=0.04
    )
    assert idle.net_equity[-1] == pytest.approx(500 - 14 * 0.208 - idle.thinking)
    assert idle.exposure_pct == 0


def test_buy_and_hold_makes_what_a_golem_would_that_bought_at_once_and_paid_no_upkeep(tmp_path):
    source = "class Holder(Strategy):\n    def on_candle(self, view):\n        return None if view.holding else Buy()"
    design = on_file(
        tmp_path, candles_from([100] * 7 + [200] * 7, DAY_S), fields={"strategy": write_strategy(tmp_path, source)}
    )
    held, golem = lived(design, None), lived(design, STATIC)
    assert held.net_equity[-1] == pytest.approx(20_000 / 1.001 / 1.0005 * 0.9995 * 0.999)
    assert golem.net_equity[-1] + golem.upkeep + golem.thinking == pytest.approx(held.net_equity[-1])
    assert golem.fees == pytest.approx(held.fees, abs=1e-4)
    assert golem.exposure_pct == pytest.approx(100 * 12 / 14)  # not yet bought at the first close, and sold by the last


@pytest.mark.parametrize(
    "change",
    [
        {"seeds": range(1, 3)},
        {"seeds": range(3)},
        {"days": 15},
        {"strength": 4},
        {"ablations": ["mood"]},
        {"markets": ["none"]},
        {"settings": ["stop_loss_pct=0.2"]},
        {"fields": {"fee_bps": 0}},
    ],
)
def test_the_plans_hash_follows_whatever_could_change_a_result(change):
    assert design_of(SMALL).sha256 == design_of(SMALL).sha256 != design_of(replace(SMALL, **change)).sha256


def test_a_file_is_hashed_by_its_candles_and_not_its_name(tmp_path):
    first, renamed, other = (
        on_file(tmp_path, walk(14, seed, candle_s=DAY_S), name).sha256
        for seed, name in ((1, "a.csv"), (1, "b.csv"), (2, "a.csv"))
    )
    assert first == renamed != other


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"markets": ["fixd"]}, "not one of moving"),
        ({"ablations": ["sleep"]}, "not one of dreams"),
        ({"seeds": range(1)}, "at least 2 seeds"),
        ({"settings": ["immortal=true"]}, "immortal cannot be set"),
        ({"fields": {"from": "2023-01-01"}}, "--data"),
        ({"candle_s": 7 * DAY_S}, "up to a day"),
        ({"candle_s": 1, "days": 100}, "at most 2,000,000"),
    ],
)
def test_a_plan_that_could_not_work_is_refused_with_its_cause(change, cause):
    with pytest.raises(BadInput, match=cause):
        design_of(replace(SMALL, **change))


def test_a_file_too_short_for_two_blocks_is_refused(tmp_path):
    with pytest.raises(BadInput, match="window of 13 days"):
        on_file(tmp_path, walk(13, candle_s=DAY_S))


def made_up(design, gain, thinking=lambda arm: 0.0):
    """`gain` gives an arm's dollars on a seed's day."""

    def outcome(arm, seed, days):
        curve = [10_000 + sum(gain(arm, seed, day) for day in range(end)) for end in range(days + 1)]
        return Outcome(curve, 0, 0, 0, "", thinking=thinking(arm), deaths=3)

    windows, names = design.markets[0].windows, [*(arm.name for arm in ARMS), HOLDING]
    found = {arm: [[outcome(arm, seed, each.days) for seed in design.seeds] for each in windows] for arm in names}
    return findings_of(design, [found])


@pytest.mark.parametrize(("lead", "verdict"), [(1, "supported"), (-1, "refuted")])
def test_a_steady_lead_shows_through_the_luck_that_the_arms_share(tmp_path, lead, verdict):
    for design in (design_of(SMALL), on_file(tmp_path, walk(28, candle_s=DAY_S), seeds=range(2))):
        found = made_up(design, lambda arm, seed, day: (37 * day + 90 * seed) % 101 + lead * (arm == INHERITING.name))
        first = found.markets[0].contrasts[0].net_pnl
        assert (found.verdict, first.mean, first.low, first.high) == (verdict, *[pytest.approx(14 * lead)] * 3)


def test_on_a_file_one_lucky_day_proves_nothing_though_every_seed_had_it(tmp_path):
    design = on_file(tmp_path, walk(28, candle_s=DAY_S), days=28, seeds=range(5))
    assert made_up(design, lambda arm, seed, day: 500 * (arm == INHERITING.name and day == 9)).verdict == "inconclusive"


def test_the_check_that_the_mind_learns_leaves_out_what_thinking_cost():
    found = made_up(design_of(SMALL), lambda arm, *_: -(arm == IMMORTAL.name), lambda arm: 20 * (arm == IMMORTAL.name))
    assert (found.learning_check.mean, found.uninformative) == (6, [])


@pytest.mark.parametrize(
    ("lead_a_day", "verdict"), [(0.02, "inconclusive"), (-0.7, "inconclusive"), (0.75, "supported"), (-0.75, "refuted")]
)
def test_a_lead_counts_only_beyond_a_thousandth_of_the_capital(lead_a_day, verdict):
    assert made_up(design_of(SMALL), lambda arm, seed, day: lead_a_day * (arm == INHERITING.name)).verdict == verdict


def test_a_lineage_that_only_pays_upkeep_has_a_sharpe_ratio_of_zero(tmp_path):
    design = on_file(tmp_path, candles_from([100] * 14, DAY_S), seeds=range(1))
    (market,) = findings_of(design, run_all(design, 1, lambda *_: None)).markets
    golems = [market.arms[arm.name] for arm in ARMS]
    assert {(mean.trades, mean.sharpe, mean.net_pnl < -2.9) for mean in golems} == {(0, 0, True)}
    assert {(each.sharpe.low, each.sharpe.high) for each in market.contrasts if each.arm != HOLDING} == {(0, 0)}


def test_only_days_on_which_the_capital_stood_still_are_idle(tmp_path):
    strategy = script_file(tmp_path, {4: "Buy(usd=1000)", 7: "Sell()"})
    design = on_file(tmp_path, candles_from(range(100, 114), DAY_S), fields={"strategy": strategy})
    assert len(lived(design, STATIC).idle_days) == 14 - 4  # held for three days, and sold as the fourth opens
