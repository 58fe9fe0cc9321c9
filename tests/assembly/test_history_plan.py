from dataclasses import replace

import pandas as pd
import pytest

import golem
from golem.assembly.manifest import overlay, read_manifest
from golem.assembly.planning import make_plan
from golem.assembly.plans.fingerprints import fingerprint
from golem.assembly.runner import Runner
from golem.control import inspection
from golem.control.births import founding
from golem.core.calendar import HOUR_S
from golem.core.errors import BadInput, GolemError
from golem.lab.backtest import backtest
from golem.lab.experiment import design, runs
from golem.lab.tuning.search import Effort, Search
from golem.lab.tuning.trial import Job, run_trial
from tests import defi_files
from tests.defi_files import world_of, write_gas, write_pool, write_rates
from tests.stored import Stored, finish
from tests.trading_fakes import FREE
from tests.world import START_S, World, candles_from, write_candles

PRICES = [2_000 + 30 * (hour % 11) for hour in range(48)]


@pytest.fixture
def files(tmp_path):
    return {
        "data": write_pool(tmp_path / "usdc-weth.csv", PRICES, usd_in=10**6, coins_in=500),
        "rates": write_rates(tmp_path / "rates.csv", [0.05] * 20 + [0.01] * 10 + [0.06] * 18),
        "gas": write_gas(tmp_path / "gas.csv", [50] * 40 + [900] * 8),
    }


def test_a_pool_given_as_data_is_its_own_pool_and_names_its_coin(files):
    market = make_plan({"data": files["data"], "pool_fee_bps": 30}).charter.market
    history = market.history
    assert (market.asset, history.pool, history.rates, history.pool_fee_ppm) == ("ETH", "usdc-weth.csv", None, 3_000)


def test_a_replay_without_such_files_has_no_conditions_and_no_yields():
    world = World(to="2024-01-02")
    assert (world.market.observe(None).conditions, world.life.ports.yields, world.plan.history) == (None, None, None)


def test_a_lineage_keeps_the_name_that_it_had_before_there_were_yields():
    assert make_plan({}).charter.name == "sma-cross-b701ee"


def test_the_files_count_by_what_they_hold_and_not_by_their_names(files, tmp_path):
    def printed(**changes):
        return fingerprint(make_plan(files | changes).charter)

    (copy := tmp_path / "copy.csv").write_bytes(files["gas"].read_bytes())
    other = write_gas(tmp_path / "other.csv", [51] * 48)
    assert printed() == printed(gas=copy) == printed(pool=files["data"])
    assert len({printed(), printed(gas=other), printed(gas=None), printed(pool_fee_bps=30)}) == 4


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"template_id": "stablecoin-yield"}, "stablecoin-yield lends, so it needs lending rates .* Pass --rates FILE"),
        ({"template_id": "lp-management"}, "needs a pool's history for the days of a.csv. Pass --pool FILE"),
        ({"template_id": "lp-management", "market": "synthetic:live"}, "a live market .*--pool, or use --venue chain"),
        ({"market": "synthetic", "gas": "gas.csv"}, "go with the candles of the same days"),
    ],
)
def test_missing_data_is_refused_with_the_flag_that_gives_it(tmp_path, fields, complaint):
    with pytest.raises(BadInput, match=complaint):
        make_plan(overlay({"data": write_candles(tmp_path / "a.csv", candles_from(PRICES))}, fields))


@pytest.mark.parametrize(
    ("gwei", "way_out"),
    [
        ([None] * 5 + [50] * 25, "Add --from 2023-01-01T05:00:00Z --to 2023-01-02T06:00:00Z"),
        ([None] * 60 + [50] * 2, "Use files of the same days"),
    ],
)
def test_a_file_that_does_not_cover_the_candles_is_refused_with_a_period_that_works(files, gwei, way_out):
    write_gas(files["gas"], gwei)
    with pytest.raises(BadInput, match=f"gas.csv covers .* but the candles run from 2023-01-01T00:00:00Z .* {way_out}"):
        make_plan(files)
    if "--from" in way_out:
        assert make_plan(files | {"from": way_out.split()[2], "to": way_out.split()[4]}).charter.market.candles == 25


@pytest.mark.parametrize(
    ("gwei", "at"), [([50] * 9 + [None] + [50] * 38, "09"), ([50] * 20 + [None] * 40 + [50], "20")]
)
def test_a_gap_is_noted(files, caplog, gwei, at):
    make_plan(files)
    assert "gap" not in caplog.text
    make_plan(files | {"gas": write_gas(files["gas"], gwei)})
    assert f"gas.csv has a gap at 2023-01-01T{at}:00:00Z" in caplog.text


def test_a_pool_of_another_coin_is_refused(files, tmp_path):
    bitcoin = write_candles(tmp_path / "btc.csv", candles_from([10 * price for price in PRICES]))
    with pytest.raises(BadInput, match=r"usually 0\.\d+ times those in btc\.csv"):
        make_plan({"data": bitcoin, "pool": files["data"]})


def test_a_manifest_finds_the_files_beside_it(files, tmp_path):
    (path := tmp_path / "golem.toml").write_text('data = "usdc-weth.csv"\nrates = "rates.csv"\ngas = "gas.csv"')
    assert make_plan(read_manifest(path)).charter == make_plan(files).charter


def test_the_probes_and_forecasts_read_the_files(files):
    state = world_of(**files, immortal=True).run_to_end().state
    assert state.heartbeat.firings_by_probe["gas_spike"] > 0
    assert {"gas_pattern", "yield_trend", "protocol_behavior"} <= state.estate.senses.forecasts.keys()
    assert state.estate.senses.conditions.liquidity == 1e18


def test_a_cold_worker_and_a_fresh_start_need_no_file(database, files):
    plan = make_plan({"name": "alice", "template_id": "yield-optimizer", "credit": 0.6, **files})
    expected, stored = backtest(plan).result, Stored(database, plan, cold=True)
    for path in files.values():
        path.unlink()
    assert (stored.finish().result.digest, len(expected.generations) > 1) == (expected.digest, True)
    again = founding.again(database, stored.lineage, 0).lineage
    finish(Runner(database), again.newest_id)
    assert (again.name, inspection.result(database, again.name).digest) == ("alice-2", expected.digest)


def test_a_plan_that_lost_its_history_does_not_run_on_a_made_up_one(files):
    with pytest.raises(GolemError, match="were not loaded"):
        backtest(replace(make_plan(files), history=None))


def test_the_python_api_takes_files_or_frames(files):
    frames = {name: pd.read_csv(path, dtype=str) for name, path in files.items()}
    expected = backtest(make_plan({"template_id": "yield-optimizer", **files})).result.digest
    assert [golem.backtest(strategy="yield-optimizer", **each).digest for each in (files, frames)] == [expected] * 2
    with pytest.raises(BadInput, match="rates must be a path or a pandas DataFrame"):
        golem.backtest(files["data"], rates=[0.05])


def test_a_backtests_marks_count_a_deposit_with_its_interest(files):
    write_rates(files["rates"], [0.876] * 48)
    marks = backtest(make_plan({"template_id": "stablecoin-yield", **files})).marks()
    assert [mark.time_s for mark in marks] == [START_S + hour * HOUR_S for hour in range(1, 49)]
    assert [mark.equity for mark in marks] == pytest.approx([200 + 300 * 1.0001**hour for hour in range(48)], abs=1e-5)


def test_a_trial_counts_the_coins_in_a_range(files):
    plan = make_plan({"template_id": "lp-management", **files, **FREE})
    outcome = run_trial(Job(plan.charter, (0, 24, 48)), plan.candles, plan.history)
    assert dict(outcome.shares)[2] == pytest.approx(0.4, abs=0.1)
    assert 0.05 < outcome.spans[0].closing_share < 0.95


def test_tuning_carries_the_files_to_its_processes(files):
    fields, asked = {"template_id": "stablecoin-yield", **files}, ["min_supply_apy=0.03,0.9"]
    found = Search(fields, (), asked, Effort(2, 2, 0.2, 2)).run()
    earned = 300 * 0.05 * 19 / 8_760 + 300 * 0.06 * 7 / 8_760  # in the 38 hours before the holdout
    assert (found.winner, found.ranking[1].return_pct) == ({"min_supply_apy": 0.03}, 0)
    assert found.ranking[0].return_pct == pytest.approx(100 * earned / 500, rel=0.1)
    assert "tests only the timing" in found.warnings[-1]


def test_an_experiment_carries_the_files_to_each_run(tmp_path):
    data, rates = write_pool(tmp_path / "a.csv", [2_000] * 30, row_s=24 * HOUR_S), tmp_path / "rates.csv"
    write_rates(rates, [0.365] * 30, row_s=24 * HOUR_S)
    asked = design.Request({"template_id": "stablecoin-yield"}, [f"rates={rates}"], [data], seeds=range(1), days=30)
    (found,) = runs.run_all(design.design_of(asked), 1, lambda done, total: None)
    static = found[runs.STATIC.name][0][0]
    assert static.net_equity[-1] + static.upkeep + static.thinking == pytest.approx(200 + 300 * 1.001**29, abs=0.01)


def test_hourly_candles_take_the_published_minutes_beside_them(real_data):
    beside = {name: real_data / getattr(defi_files, name.upper()) for name in ("pool", "rates", "gas")}
    fields = {"data": real_data / "eth-usdt-1h-2023.csv", "from": "2023-08-14", "to": "2023-08-18", **beside}
    seen = world_of(**fields).market.observe(None).conditions
    pool, rates, gas = (defi_files.rows_in(path) for path in beside.values())
    assert (seen.gas_gwei, seen.supply_apy) == (float(gas[59]["gas_price"]), float(rates[59]["liquidity_rate"]))
    assert (seen.liquidity, seen.tvl) == (float(pool[58]["currentLiquidity"]), None)


@pytest.mark.parametrize(("given", "kept"), [({}, 0.1), ({"aave_reserve_factor": 0.35}, 0.35)])
def test_the_utilization_behind_aaves_own_rate_formula_is_found_again(files, tmp_path, given, kept):
    rows = [(0.06 * 0.88 * (1 - kept), 1, 0.06)] * 48
    rates = defi_files.write(
        tmp_path / "aave.csv", "time,liquidity_rate,liquidity_index,variable_borrow_rate", rows, 3600
    )
    assert make_plan(files | {"rates": rates} | given).history.rates.rows[0].utilization == pytest.approx(0.88)
