import random
import tomllib
from dataclasses import replace

import pytest

from golem.assembly.planning import make_plan
from golem.core.calendar import DAY_S, parse_time
from golem.core.death.record import Leftover
from golem.core.errors import BadInput
from golem.lab.backtest import backtest
from golem.lab.report import write_report
from golem.lab.report.chart_data import POINTS, kept_places
from golem.lab.report.history import history_of
from golem.strategies import Buy, Sell
from tests.lab.report.pages import HOSTILE, page_of, scripted_run
from tests.trading_fakes import write_strategy
from tests.world import START_S, candles_from, write_candles

FREE = {"plain": True, "fee_bps": 0, "slippage_bps": 0, "capital": 1000}
SHORT_LIVES = {"to": "2024-02-01", "credit": 2}


def test_equity_and_drawdown_follow_the_prices_that_were_held(tmp_path):
    page = page_of(scripted_run(tmp_path, [50, 100, 120, 90, 110, 110, 200], {0: Buy(), 4: Sell()}, **FREE))
    assert page.lines["equity"] == [1000, 1000, 1000, 1200, 900, 1100, 1100, 1100]
    assert page.lines["drawdown"] == [0, 0, 0, 0, -25, -8.33, -8.33, -8.33]
    assert page.data["fills"] == [[START_S + 3600, 100, 1], [START_S + 5 * 3600, 110, 0]]
    assert "Return, net of all costs +10.00% $1,000.00 became $1,100.00" in page.text
    assert "Buy and hold +300.00% With no costs. Golem is 290.00 points behind" in page.text
    assert "The longest time below a peak was 4 hours." in page.text
    assert "Time in closed trades 57%" in page.text


def test_a_candle_that_closes_at_midnight_counts_in_the_month_that_ends(tmp_path):
    run = scripted_run(tmp_path, [80, 100, 150, 120], {0: Buy()}, DAY_S, parse_time("2023-12-29"), **FREE)
    assert "2023 +50.0% +87.5% Dec +50.0% +87.5% 2024 -20.0% -20.0% Jan -20.0% -20.0%" in page_of(run).text


def test_slippage_is_what_a_round_trip_at_one_price_lost(tmp_path):
    text = page_of(scripted_run(tmp_path, [100] * 4, {0: Buy(), 1: Sell()}, **FREE | {"slippage_bps": 100})).text
    assert "$1,000.00 became $980.20, at 0 bps fee and 100 bps slippage a side" in text  # 1000 / 101 * 99
    assert "Slippage, 100 bps a side $19.80" in text


def test_the_real_year_shows_the_reference_figures(real_data):
    page = page_of(backtest(make_plan({"data": real_data / "eth-usdt-1h-2023.csv", "plain": True, "slippage_bps": 0})))
    assert (page.lines["equity"][-1], min(page.lines["drawdown"])) == (13_081.11, -26.12)
    assert len(page.data["trades"]) == 101
    assert "2023 +30.8% +90.8%" in page.text
    assert "Fees, 10 bps a side $2,437.35" in page.text
    assert "Synthetic" not in page.text


def test_seamless_deaths_and_advice_leave_the_line_without_a_mind_the_same():
    run = backtest(make_plan(SHORT_LIVES | {"learning": "advise"}))
    page = page_of(run)
    assert "Synthetic market: made-up prices" in page.text
    assert "Here the two lines coincide." in page.text
    assert len(page.data["deaths"]) == len(run.states) > 2
    assert page.data["deaths"][-1][3] == "the candles ran out"
    start_s = parse_time("2024-01-01")
    assert {start_s + day * DAY_S for day in range(32)} <= set(page.data["vitality"][0])


def test_the_twin_is_as_mortal_as_the_golem():
    strict = SHORT_LIVES | {"strict_mortality": True}
    page = page_of(backtest(make_plan(strict)))
    twin = backtest(make_plan(strict | {"learning": "off"})).result
    immortal = backtest(make_plan({"to": "2024-02-01", "immortal": True, "learning": "off"})).result
    assert page.lines["mindless"][-1] == round(twin.final_equity, 2) != round(immortal.final_equity, 2)
    assert f"without a mind, the return is {twin.return_pct:+.2f}%" in page.text


@pytest.mark.parametrize(
    "fields",
    [
        {"plain": True, "fee_bps": 7.5, "fee_asset": "coin", "lot_step": 0.001, "seed": 4},
        {"credit": 1.5, "strict_mortality": True, "auto_respawn": 2, "limits": {"daily_loss_pct": "none"}},
        {"mode": "self_hosted", "template_id": "trend-following", "template_params": {"stop_loss_pct": 0.011}},
    ],
)
def test_the_manifest_on_the_page_gives_the_digest_on_the_page(fields):
    page = page_of(backtest(make_plan({"from": "2024-03-03", "to": "2024-03-23", **fields})))
    again = backtest(make_plan(tomllib.loads(page.by_id["manifest"]))).result
    assert again.buys
    assert f"Digest {again.digest}" in page.text


def test_a_file_and_a_strategy_are_named_in_the_manifest(tmp_path, monkeypatch):
    run = scripted_run(tmp_path, [100, 101, 99, 98], {0: Buy()}, file_name='my "prices".csv')
    monkeypatch.chdir(tmp_path)
    assert backtest(make_plan(tomllib.loads(page_of(run).by_id["manifest"]))).result.digest == run.result.digest


def test_markup_in_a_reason_or_a_file_name_stays_text_and_nothing_is_fetched(tmp_path):
    name = "<img src=x onerror=alert(1)>.csv"
    page = page_of(scripted_run(tmp_path, [100] * 4, {0: Buy(), 1: Sell(reason=HOSTILE)}, file_name=name))
    assert page.data["trades"][0][-1] == HOSTILE
    assert HOSTILE in page.text
    assert name in page.text
    assert [tag for tag, _ in page.tags].count("script") == 2
    assert [value for _, each in page.tags for key, value in each.items() if key in ("src", "href")] == ["data:,"]


def test_a_plain_run_with_no_trades_says_what_it_lacks(tmp_path):
    text = page_of(scripted_run(tmp_path, [100, 101], {}, plain=True)).text
    for words in ("No round trip was closed.", "No signal was skipped", "A plain run has no mortality", "never fell"):
        assert words in text


def test_skipped_and_clipped_signals_are_counted_by_reason(tmp_path):
    run = scripted_run(tmp_path, [100] * 4, {0: Buy(), 3: Buy()}, limits={"max_trade_usd": 50})
    text = page_of(run).text
    assert "Skipped the order was rejected: no candle follows 1" in text
    assert f"Clipped {next(iter(run.result.clipped_signals))} 2" in text


def test_a_strategy_that_raised_is_shown_above_the_result(tmp_path):
    source = "from golem.strategies import Strategy\nclass S(Strategy):\n def on_candle(self, view):\n"
    source += f"  if view.candle.close == 7: raise ValueError({HOSTILE!r})\n"
    data = write_candles(tmp_path / "prices.csv", candles_from([100, 7, 100]))
    text = page_of(backtest(make_plan({"data": data, "strategy": write_strategy(tmp_path, source)}))).text
    assert text.index("The strategy stopped") < text.index(f"ValueError: {HOSTILE}") < text.index("Return, net")


def test_a_long_run_is_thinned_but_keeps_a_spike_of_one_candle(tmp_path):
    prices = [100] * (POINTS + 500)
    prices[4001], prices[7003], prices[9005] = 130, 65, (100, 900, 3, 100)
    lines = page_of(scripted_run(tmp_path, prices, {0: Buy()}, **FREE)).lines
    assert len(lines["equity"]) < POINTS
    assert (max(lines["equity"]), min(lines["equity"]), min(lines["drawdown"])) == (1300, 650, -50)
    assert (max(lines["high"]), min(lines["low"])) == (900, 3)
    assert sum(lines["stepS"]) == START_S + len(prices) * 3600


@pytest.mark.parametrize("count", [100, 101, 997, 5000])
def test_thinning_never_passes_its_limit(count):
    draw = random.Random(count)
    lines = [[draw.random() for _ in range(count)] for _ in range(3)]
    kept = kept_places(lines, most=100)
    assert len(kept) <= 100
    assert {0, count - 1, *(line.index(pick(line)) for line in lines for pick in (min, max))} <= set(kept)


def test_a_report_that_cannot_be_written_names_the_path(tmp_path):
    with pytest.raises(BadInput, match=r"Cannot write .*missing"):
        write_report(scripted_run(tmp_path, [100, 101], {}), tmp_path / "missing" / "report.html")


def test_a_position_that_could_not_be_sold_is_an_alert(tmp_path):
    history = history_of(scripted_run(tmp_path, [100, 101], {}))
    stuck = Leftover("position", "ETH", "2.5", 252.5, "the venue is down", requires_manual_close=True)
    page = page_of(replace(history, result=replace(history.result, still_held=[stuck])))
    assert "Not closed: 2.5 ETH , worth $252.50 at the last price: the venue is down." in page.text
    assert [each["class"] for _, each in page.tags if each.get("role") == "alert"] == ["alarm grave"]


def test_a_strategy_that_fails_only_when_run_again_loses_just_that_line(tmp_path):
    (needed := tmp_path / "weights.txt").touch()
    source = f"class S(Strategy):\n def on_candle(self, view):\n  open({str(needed)!r}).close()\n"
    data = write_candles(tmp_path / "prices.csv", candles_from([100, 101]))
    run = backtest(make_plan({"data": data, "strategy": write_strategy(tmp_path, source)}))
    needed.unlink()
    assert "is not drawn. It failed when it was run again: FileNotFoundError" in page_of(run).text
