import csv
from pathlib import Path

import pytest

from golem.assembly.planning import make_plan
from golem.core.calendar import iso, moment
from golem.core.errors import BadInput
from golem.core.money import UNITS
from golem.lab.backtest import backtest
from golem.markets.synthetic import synthetic_candles
from golem.strategies import Buy
from golem.strategies.templates import TEMPLATES
from tests.trading_fakes import script_source, write_strategy
from tests.world import START_S, candles_from, write_candles

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.py"))
REFERENCE = {"plain": True, "fee_bps": 10, "slippage_bps": 0}
SHORT_LIVES = {"to": "2024-02-01", "credit": 2}


def run(*settings, **fields):
    return backtest(make_plan(fields, settings))


def fills_of(test):
    return [(entry.kind, entry.fill) for journal in test.journals for entry in journal.entries if entry.fill]


def test_a_plain_sma_cross_gives_the_reference_result(real_data):
    test = run("fast=20", "slow=50", data=real_data / "eth-usdt-1h-2023.csv", **REFERENCE)
    with (real_data / "reference" / "sma-20-50-eth-2023.csv").open() as file:
        expected = [(row[0], float(row[1]), row[2], float(row[3])) for row in list(csv.reader(file))[1:]]
    assert [
        (iso(trade.entry_s), trade.entry_price / UNITS, iso(trade.exit_s), trade.exit_price / UNITS)
        for trade in test.trades
    ] == expected
    result = test.result
    assert (result.candles, result.trades, result.wins, result.buys, result.sells) == (8759, 101, 34, 101, 101)
    assert result.final_equity == pytest.approx(13_081.107789, abs=0.001)
    assert result.fees == pytest.approx(2_437.35, abs=0.005)
    percentages = (result.return_pct, result.max_drawdown_pct, result.buy_and_hold_pct)
    assert percentages == pytest.approx((30.8111, 26.1224, 90.7711), abs=0.00005)
    assert (result.credit_spent, len(result.generations)) == (0, 1)


@pytest.mark.parametrize(
    ("file", "fast", "slow", "trades", "equity"),
    [
        pytest.param("btc-usdt-1h-2023.csv", 20, 50, 114, 15_866.22, id="a position open at the end"),
        pytest.param("eth-usd-1h-2017-2019.csv", 10, 40, 276, 18_580.27, id="an exact tie"),
    ],
)
def test_the_conventions_hold_on_other_data(real_data, file, fast, slow, trades, equity):
    result = run(f"fast={fast}", f"slow={slow}", data=real_data / file, **REFERENCE).result
    assert (result.trades, result.final_equity) == (trades, pytest.approx(equity, abs=0.006))


@pytest.mark.parametrize(
    "choice",
    [{"template_id": name} for name, each in TEMPLATES.items() if not each.kind.uses]  # those have a test of their own
    + [{"strategy": path} for path in EXAMPLES],
    ids=lambda choice: Path(*choice.values()).name,
)
def test_changing_later_candles_changes_no_earlier_trade(tmp_path, choice):
    candles = synthetic_candles(3, START_S, 700, 3600)
    settings = ["auto_trade=true"] if choice.get("template_id") == "market-observer" else []

    def fills_on(candles):
        return fills_of(run(*settings, data=write_candles(tmp_path / "a.csv", candles), credit=3, **choice))

    before = fills_on(candles)
    # The future begins inside the candle of the last buy: only its open, where that buy filled, stays.
    cut_s = max(fill.time_s for side, fill in before if side == "buy")
    cut = (cut_s - START_S) // 3600
    open_ = candles[cut].open
    after = fills_on(candles[:cut] + candles_from([(open_, open_, 9, 9)] + [9] * 50, start_s=cut_s))
    earlier = [(side, fill) for side, fill in before if (fill.time_s, side) <= (cut_s, "buy")]
    assert after[: len(earlier)] == earlier
    assert after != before


def test_a_year_of_dca_makes_all_52_buys_through_its_deaths_and_sells_only_at_the_end(real_data):
    test = run(template_id="eth-dca", capital=3000, data=real_data / "eth-usdt-1h-2023.csv")
    *buys, (last_side, last) = fills_of(test)
    assert [(side, moment(fill.time_s).strftime("%a %H:%M")) for side, fill in buys] == [("buy", "Mon 14:00")] * 52
    assert all(49.9999 < (fill.micros + fill.fee_micros) / 10**6 <= 50 for _, fill in buys)
    assert (last_side, iso(last.time_s)) == ("sell", "2023-12-31T23:00:00Z")
    assert len(test.result.generations) > 3
    assert (test.result.skipped_signals, test.result.still_held) == ({}, [])


def test_with_strict_mortality_each_death_leaves_it_flat():
    test = run(template_id="eth-dca", capital=3000, strict_mortality=True, credit=3, to="2024-02-01")
    assert sum(any(entry.kind == "buy" for entry in journal.entries) for journal in test.journals) > 2
    assert [state.estate.book.positions for state in test.states] == [{}] * len(test.states)


def test_strict_mortality_opens_nothing_in_a_late_phase_and_says_so(tmp_path):
    strategy = write_strategy(tmp_path, script_source({"else": Buy(usd=5)}))
    result = run(strategy=strategy, strict_mortality=True, credit=1, to="2024-01-08").result
    assert "strict mortality in the conservation phase" in result.skipped_signals


@pytest.mark.parametrize("choice", [{}, {"template_id": "trend-following"}, {"strategy": EXAMPLES[0]}])
def test_seamless_succession_trades_as_an_immortal_would(choice):
    choice = choice | {"learning": "advise"}  # a mind that acts is moved by its own mortality, and its heir starts anew
    mortal, immortal = run(**choice, **SHORT_LIVES), run(**choice, to=SHORT_LIVES["to"], immortal=True)
    assert any(generation.positions_handed_over for generation in mortal.result.generations)
    assert len(immortal.states) == 1
    assert mortal.trades
    assert fills_of(mortal) == fills_of(immortal)


def test_the_digest_follows_the_life_and_not_its_names():
    digest = run(seed=7, name="alice", **SHORT_LIVES).result.digest
    assert run(seed=7, name="bob", asset="BOB", **SHORT_LIVES).result.digest == digest
    assert run(seed=8, name="alice", **SHORT_LIVES).result.digest != digest


def test_one_different_trade_changes_the_digest(tmp_path):
    data = write_candles(tmp_path / "flat.csv", candles_from([100] * 5))
    scripts = [{0: Buy(usd=100)}, {1: Buy(usd=100)}, {0: Buy(usd=100.000001)}, {}]
    results = [run(data=data, strategy=write_strategy(tmp_path, script_source(each))).result for each in scripts]
    assert len({result.digest for result in results}) == 4


def test_a_live_market_cannot_be_backtested():
    with pytest.raises(BadInput, match="candles that end"):
        run(market="synthetic:live")


def test_a_savings_plan_that_dreams_of_a_crash_warns_its_owner_as_a_stored_one_does():
    fields = {"template_id": "dca", "to": "2024-01-20", "immortal": True, "capital": 1_000}
    tested = backtest(make_plan(fields, ["unit=hour", "every=6", "amount=100", "max_drawdown_pct=0.2"]))
    alerts = [each.event for each in tested.journals[0].events if each.event.type == "owner.alert"]
    assert any("crashes 30%" in alert.message for alert in alerts)
    assert list(tested.journals[0].grimoire.entries) == []  # no guard would touch its buys
