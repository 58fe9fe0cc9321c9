from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import pytest

import golem
from golem.assembly.planning import make_plan
from golem.core.calendar import DAY_S, HOUR_S, parse_time
from golem.core.errors import BadInput
from golem.core.money import MICROS, UNITS
from golem.core.trading.stakes import range_around
from golem.lab.backtest import backtest
from golem.strategies import CloseRange, OpenRange, Strategy, Supply, Withdraw
from tests import defi_files
from tests.defi_files import price_of, rows_in, tick_of, world_of, write_pool, write_rates
from tests.trading_fakes import FREE
from tests.world import START_S, World

PRICE = price_of(tick_of(2_000))


@pytest.fixture
def files(tmp_path):
    def of(prices=None, rates=None, utilization=0.5, **pool):
        prices = prices or [2_000] * len(rates)
        data = write_pool(tmp_path / "pool.csv", prices, **pool)
        return {"data": data, "rates": write_rates(tmp_path / "rates.csv", rates or [0.0] * len(prices), utilization)}

    return of


def run(template, fields, *settings):
    tested = backtest(make_plan({"template_id": template, **FREE, **fields}, settings), mindful=False)
    assert tested.result.strategy_fault is None
    return tested


class Moved(NamedTuple):
    time_s: int
    micros: int
    units: int
    shares: int


def fills(tested, kind):
    """As the ledger has them."""
    found = []
    for entry in tested.entries:
        if entry.kind == kind:
            own = {line.asset: abs(line.amount) for line in entry.lines if line.account == "capital"}
            found.append(Moved(entry.time_s, own.pop("USDC", 0), own.pop("ETH", 0), *own.values()))
    return found


def hours(tested, kind):
    return [(fill.time_s - START_S) // HOUR_S for fill in fills(tested, kind)]


def dollars_in(tested, kind):
    opens = {candle.time_s: candle.open for candle in tested.plan.candles}
    return [fill.micros / MICROS + fill.units / UNITS * opens[fill.time_s] for fill in fills(tested, kind)]


@pytest.mark.parametrize(
    ("template", "capital", "cage"),
    [
        ("stablecoin-yield", 500, (0.6, 10_000, 0.02, None)),
        ("lp-management", 1_000, (1, 5_000, 0.13, 0.10)),
        ("yield-optimizer", 1_000, (0.5, 5_000, 0.05, 0.08)),
    ],
)
def test_each_runs_bare_with_its_capital_and_cage_on_a_market_that_says_what_is_made_up(template, capital, cage):
    plan = make_plan({"template_id": template, "to": "2024-01-11"})
    limits, result = plan.charter.limits, backtest(plan).result
    held = limits.max_position_share, limits.max_position_usd, limits.max_drawdown_pct, limits.max_impermanent_loss_pct
    assert (plan.charter.capital_micros / MICROS, held) == (capital, cage)
    assert (result.strategy_fault, result.trades > 0, "with made-up" in plan.charter.market.label) == (None, True, True)


@pytest.mark.parametrize(
    ("settings", "supplied", "withdrawn"),
    [
        ([], [2, 8], [6, 10]),
        (["min_supply_apy=0.02"], [1], [10]),
        (["rebalance_threshold_apy=0"], [2, 8], [4, 10]),
    ],
)
def test_it_lends_from_the_least_rate_and_leaves_only_a_margin_below_it(files, settings, supplied, withdrawn):
    rates = [0.029, 0.03, 0.04, 0.025, 0.021, 0.019, 0.029, 0.031, 0.031, 0.031]
    tested = run("stablecoin-yield", files(rates=rates), *settings)
    assert (hours(tested, "supply"), hours(tested, "redeem")) == (supplied, withdrawn)


@pytest.mark.parametrize(
    ("settings", "supplied", "withdrawn"), [([], [2], [4]), (["max_utilization=0.97"], [1], [6])], ids=["full", "dry"]
)
def test_it_keeps_out_of_a_full_pool_and_leaves_a_fuller_one(files, settings, supplied, withdrawn):
    shares = [0.86, 0.85, 0.89, 0.91, 0.86, 0.995, 0.995, 0.995]
    tested = run("stablecoin-yield", files(rates=[0.05] * 8, utilization=shares), *settings)
    assert (hours(tested, "supply"), hours(tested, "redeem")) == (supplied, withdrawn)


@pytest.mark.parametrize(("settings", "usd"), [([], 300), (["max_allocation_per_protocol=0.9"], 450)])
def test_it_lends_its_allocation_once_and_nothing_is_cut(files, settings, usd):
    tested = run("stablecoin-yield", files(rates=[0.05] * 100), *settings)
    assert [fill.micros / MICROS for fill in fills(tested, "supply")] == [usd]
    assert (tested.result.clipped_signals, tested.result.skipped_signals) == ({}, {})


def test_a_lower_allocation_takes_back_the_excess(files):
    world = world_of(template_id="stablecoin-yield", **FREE, **files(rates=[0.05] * 9))
    world.run_until(lambda world: world.state.estate.book.stakes)
    assert world.command("retune", '{"max_allocation_per_protocol": 0.2}').accepted
    assert fills(world.run_to_end(), "redeem")[0].micros / MICROS == pytest.approx(200, abs=0.01)


@pytest.mark.parametrize(("template", "legs"), [("stablecoin-yield", 1), ("lp-management", 1), ("yield-optimizer", 2)])
def test_what_the_cage_refuses_is_asked_for_about_once_a_day(files, template, legs):
    every_hour = ["rebalance_check_interval_hours=1"] * (legs - 1)
    tested = run(template, files(rates=[0.05] * 240), "max_position_usd=0", *every_hour)
    assert 10 * legs <= sum(tested.result.skipped_signals.values()) <= 14 * legs


def test_a_range_follows_a_move_past_the_threshold_and_no_smaller_one(files):
    prices = [2_000, 2_000, 2_090, 1_910, 2_110, 2_110, 2_200, 2_110, 2_110]
    assert hours(run("lp-management", files(prices, usd_in=0)), "open_range") == [1, 5]
    assert hours(run("lp-management", files(prices, usd_in=0), "rebalance_threshold_pct=0.2"), "open_range") == [1]


def test_a_range_keeps_up_with_a_price_that_runs_away(files):
    tested = run("lp-management", files([2_000 * 1.03**hour for hour in range(12)], usd_in=0))
    assert hours(tested, "open_range") == [1, 3, 5, 7, 9, 11]


@pytest.mark.parametrize(
    ("template", "settings", "width", "spacing"),
    [
        ("lp-management", [], 0.10, 60),
        ("lp-management", ["range_width_pct=0.3", "fee_tier=10000"], 0.30, 200),
        ("yield-optimizer", ["lp_range_width_pct=0.05"], 0.05, 10),
    ],
)
def test_a_range_reaches_its_width_each_way_on_the_ticks_of_its_tier(template, settings, width, spacing):
    world = World(settings, template_id=template, to="2024-01-02", **FREE)
    held = world.run_until(lambda world: world.state.estate.book.pool).state.estate.book.pool
    price, range_ = held.entry_price / UNITS, held.range
    assert (range_.lower_tick % spacing, range_.upper_tick % spacing) == (0, 0)
    assert 1 <= price * (1 - width) / range_.low <= 1.0001**spacing
    assert 1 <= range_.high / (price * (1 + width)) <= 1.0001**spacing


def test_a_tier_that_uniswap_lacks_is_refused():
    with pytest.raises(BadInput, match="fee_tier must be 100, 500, 3000 or 10000"):
        make_plan({"template_id": "lp-management"}, ["fee_tier=400"])


def test_fees_are_reinvested_only_if_they_compound(files):
    fields = files([2_000] * 20 + [2_120] * 20 + [2_000] * 20, usd_in=3 * 10**7)
    compounding, simple = (run("lp-management", fields, f"compound_fees={it}") for it in ("true", "false"))
    grown, kept = (dollars_in(each, "open_range") for each in (compounding, simple))
    assert (len(grown) > 3, grown[-1] > 1_050, hours(simple, "open_range")) == (True, True, [1, 21, 41])
    assert (max(kept) < 1_030, kept[-1] < 1_000, simple.result.final_equity > 1_050) == (True, True, True)


def test_past_its_tolerance_it_closes_the_range_and_stays_out_for_a_day(files):
    fields = files([2_000, 2_000] + [2_160] * 30, usd_in=0)
    tested = run("lp-management", fields, "max_il_tolerance_pct=0.01")
    assert (hours(tested, "close_range")[0], hours(tested, "open_range")) == (3, [1, 28])
    assert hours(run("lp-management", fields), "open_range") == [1, 3]


def test_the_optimizer_splits_its_capital_at_the_allocation(files):
    tested = run("yield-optimizer", files(rates=[0.05] * 5), "max_allocation_per_protocol=0.3")
    sizes = [dollars_in(tested, kind)[0] for kind in ("supply", "open_range")]
    assert (sizes, tested.result.skipped_signals) == (pytest.approx([300, 300], abs=1), {})


@pytest.mark.parametrize(
    ("settings", "supplied", "withdrawn"),
    [([], [7], [19]), (["rebalance_check_interval_hours=1"], [3], [15]), (["min_apy_threshold=0.06"], [], [])],
)
def test_the_optimizer_compares_rates_only_at_its_checks(files, settings, supplied, withdrawn):
    tested = run("yield-optimizer", files(rates=[0.039] * 2 + [0.05] * 8 + [0.035] * 4 + [0.02] * 8), *settings)
    assert (hours(tested, "supply"), hours(tested, "redeem")) == (supplied, withdrawn)


def test_the_optimizer_leaves_a_dry_pool_without_waiting_for_a_check(files):
    tested = run("yield-optimizer", files(rates=[0.05] * 10, utilization=[0.5] * 2 + [1] * 8))
    assert (hours(tested, "supply"), hours(tested, "redeem")) == ([1], [3])


@pytest.mark.parametrize(("interval", "opened"), [(24, [1, 25, 49]), (40, [1, 41])])
def test_the_optimizer_reinvests_at_its_interval(files, interval, opened):
    tested = run("yield-optimizer", files([2_000] * 60, usd_in=10**6), f"compound_interval_hours={interval}")
    assert hours(tested, "open_range") == opened


def test_the_optimizer_drops_a_pool_that_pays_too_little_for_a_week(files):
    tested = run("yield-optimizer", files([2_000] * 200, usd_in=1_000))
    assert (hours(tested, "open_range"), hours(tested, "close_range")[0]) == ([1, 193], 25)


def test_the_optimizer_moves_a_range_that_the_price_has_left(files):
    tested = run("yield-optimizer", files([2_000] * 3 + [2_050] * 9), "lp_range_width_pct=0.01")
    assert hours(tested, "open_range") == [1, 7]


def test_the_view_shows_stakes_as_the_closed_formulas_give_them(files):
    seen = []

    class Both(Strategy):
        uses = ("lending", "liquidity")

        def on_candle(self, view):
            seen.append((view.lent, view.range))
            first = [Supply(usd=4_000), OpenRange(width=0.2, usd=5_000)]
            return {1: first, 4: [Withdraw(), CloseRange()]}.get(len(seen))

    fields = files([2_000, 2_000, 2_100, 2_200, 2_200, 2_200], [0.876] * 6, usd_in=0)
    result = golem.backtest(fields["data"], Both, rates=fields["rates"], fee_bps=0, slippage_bps=0, plain=True)
    (lent, held), after = seen[3], seen[4]
    rise, low, high = price_of(tick_of(2_200)) / PRICE, held.low / PRICE, held.high / PRICE
    pooled = 2 * sqrt(rise) - sqrt(low) - rise / sqrt(high)
    kept = 1 - sqrt(low) + rise * (1 - 1 / sqrt(high))
    assert (seen[0], after, held.in_range, held.fees) == ((0, None), (0, None), True, 0)
    assert (low, high) == pytest.approx((0.8, 1.2), abs=0.002)
    assert lent == pytest.approx(4_000 * 1.0001**3, abs=1e-5)
    assert held.impermanent_loss == pytest.approx(1 - pooled / kept, rel=1e-6)
    assert held.value == pytest.approx(5_000 * pooled / (2 - sqrt(low) - 1 / sqrt(high)), rel=0.003)
    assert result.final_equity == pytest.approx(1_000 + lent + held.value, abs=15)


@pytest.mark.parametrize("uses", ["lending", ("staking",), ["lending"]])
def test_a_misspelt_use_is_refused(uses):
    with pytest.raises(TypeError, match=r'Write \("lending",\)'):
        type("Mine", (Strategy,), {"uses": uses})


def test_changing_later_rows_changes_no_earlier_fill(files):
    def fills_with(later_price, later_rate, cut=30):
        prices, rates = [2_000 + 40 * (hour % 9) for hour in range(cut)], [0.05] * 12 + [0.01] * 6 + [0.05] * 12
        tested = run("yield-optimizer", files(prices + [later_price] * 20, rates + [later_rate] * 20, usd_in=10**6))
        return [entry.lines for entry in tested.entries if entry.order_id and entry.time_s <= START_S + cut * HOUR_S]

    earlier = fills_with(2_000, 0.05)
    assert (len(earlier) > 5, fills_with(1_000, 0.9)) == (True, earlier)


def test_on_the_published_rates_a_deposit_grows_as_the_index_does(real_data):
    fields = {"data": real_data / defi_files.POOL, "rates": real_data / defi_files.RATES}
    index = [float(row["liquidity_index"]) for row in rows_in(fields["rates"])]
    # The first candle is that of 00:01, and so is the last row that has closed when it does.
    assert run("stablecoin-yield", fields, "max_utilization=0.95").result.final_equity == pytest.approx(
        200 + 300 * index[-1] / index[1], abs=3e-6
    )


def test_on_the_published_pool_a_range_ends_as_a_plain_loop_over_its_rows_says(real_data):
    never_moves = ("rebalance_threshold_pct=1", "compound_fees=false", "max_il_tolerance_pct=1", "range_width_pct=0.05")
    tested = run("lp-management", {"data": real_data / defi_files.POOL}, *never_moves, "max_impermanent_loss_pct=off")
    rows = rows_in(real_data / defi_files.POOL)
    (opened,), (closed,) = fills(tested, "open_range"), fills(tested, "close_range")
    range_ = range_around(price_of(int(rows[0]["closeTick"])), 0.05, 3_000)
    micros = units = 0.0
    for row in rows[1:]:
        ticks = [int(row[name]) for name in ("openTick", "closeTick", "lowestTick", "highestTick")]
        visited = range(min(ticks), max(ticks) + 1)
        inside = sum(range_.lower_tick <= -tick < range_.upper_tick for tick in visited) / len(visited)
        share = opened.shares / (opened.shares + int(row["currentLiquidity"]))
        micros += int(row["inAmount0"]) * 0.0005 * share * inside
        units += int(row["inAmount1"]) * 0.0005 * share * inside
    all_coin = opened.shares * 10**6 * (1 / sqrt(range_.low) - 1 / sqrt(range_.high))  # the crash ends below the range
    assert (opened.time_s, micros > MICROS / 2) == (parse_time("2023-08-14T00:02:00Z"), True)
    assert closed.micros == pytest.approx(micros, abs=1)
    assert closed.units - all_coin == pytest.approx(units, rel=1e-6)


def test_on_the_published_rates_a_threshold_among_them_does_not_churn(real_data):
    fields = {"data": real_data / defi_files.POOL, "rates": real_data / defi_files.RATES}
    tested = run("stablecoin-yield", fields, "min_supply_apy=0.05", "max_utilization=0.95")
    supplied = [fill.time_s for fill in fills(tested, "supply")]
    assert HOUR_S <= min(later - earlier for earlier, later in pairwise(supplied)) < DAY_S
