"""From a request in words to a plan, with no model."""

import json
import random
import tomllib

import pytest

import golem
from golem.assembly.planning import make_plan
from golem.assembly.plans.fingerprints import fingerprint
from golem.assembly.prompt.draft import EXAMPLES, NotUnderstood, Refused
from golem.assembly.prompt.model_draft import checked_draft
from golem.assembly.prompt.parser import parse
from golem.assembly.prompt.proposal import propose
from golem.core.calendar import DAY_S, HOUR_S, iso, parse_time
from golem.core.errors import BadInput
from golem.lab.backtest import backtest

MONDAYS = "buy $50 of ETH every Monday"
BRIEF = {"to": "2024-01-03"}
FREE = {"fee_bps": 0, "slippage_bps": 0}


def proposed(request, *settings, **fields):
    return propose(parse(request), fields or BRIEF, settings)


def candle_file(folder, prices, name="ETH-USD.csv", candle_s=DAY_S):
    """Each candle runs from one price to the next, from Sunday 2023-12-31."""
    start_s = parse_time("2023-12-31")
    rows = [
        f"{iso(start_s + place * candle_s)},{first},{max(first, last)},{min(first, last)},{last},1"
        for place, (first, last) in enumerate(zip(prices, [*prices[1:], prices[-1]], strict=True))
    ]
    (folder / name).write_text("\n".join(["time,open,high,low,close,volume", *rows]))
    return folder / name


@pytest.mark.parametrize(
    ("request_", "template", "expected"),
    [
        (f"{MONDAYS}, stop at \u221215%", "dca", {"amount": 50, "weekday": "monday", "stop_loss_pct": 0.15}),
        ("Buy 12.50 dollars of bitcoin daily", "dca", {"amount": 12.5, "unit": "day", "every": 1}),
        ("DCA $1,000 into BTC every two weeks", "dca", {"amount": 1_000, "unit": "week", "every": 2}),
        ("50 USDC into sol every other friday at 9pm", "dca", {"every": 2, "weekday": "friday", "hour": 21}),
        ("invest 1.5k in ETH monthly on the 15th", "dca", {"amount": 1_500, "unit": "month", "day_of_month": 15}),
        ("buy $100 of BTC/USDT fortnightly at noon and hold", "dca", {"every": 2, "hour": 12, "stop_loss_pct": 0}),
        ("DCA with $50 weekly, quit if I lose 20%", "dca", {"amount": 50, "lineage_loss_pct": 0.2, "capital": 2_650}),
        ("20/50 SMA cross with $1,000, stop loss 5%", "sma-cross", {"stop_loss_pct": 0.05, "capital": 1_000}),
        ("buy on the golden cross and sell on the death cross", "sma-cross", {"fast": 50, "slow": 200}),
        ("buy when the 5-day MA crosses above the 20-day MA", "sma-cross", {"fast": 120, "slow": 480}),
        ("buy $500 when SMA10 crosses above SMA30", "sma-cross", {"fast": 10, "slow": 30, "max_trade_usd": 500}),
        ("ma crossover on 1h candles, stoploss -0.07", "sma-cross", {"stop_loss_pct": 0.07}),
        ("10/30 sma, no stop loss, max 3 trades a day", "sma-cross", {"stop_loss_pct": 1, "max_trades_per_day": 3}),
        ("EMA 9/21 cross, tp 8% sl 3%", "ma-cross", {"exponential": 1, "take_profit_pct": 0.08, "stop_loss_pct": 0.03}),
        ("momentum, 7% take profit 2% stop", "trend-following", {"take_profit_pct": 0.07, "stop_loss_pct": 0.02}),
        (
            "buy if it rises 5% in 2 days",
            "trend-following",
            {"entry_momentum_threshold": 0.05, "lookback_period_hours": 48},
        ),
        ("watch ETH, don't trade", "market-observer", {"auto_trade": False}),
    ],
)
def test_a_plain_request_needs_no_model_and_its_toml_gives_the_same_lineage(request_, template, expected):
    proposal = proposed(request_)
    charter = proposal.plan.charter
    limits = {name: getattr(charter.limits, name) for name in expected if hasattr(charter.limits, name)}
    settled = limits | charter.strategy.values | {"capital": charter.capital_micros / 1e6}
    assert (charter.strategy.name, {name: settled[name] for name in expected}) == (template, expected)
    assert make_plan(tomllib.loads(proposal.toml)).charter == charter


@pytest.mark.parametrize(
    ("request_", "told"),
    [
        ("short ETH on the golden cross", "'short'"),
        (f"{MONDAYS} with 3x leverage", "'3x leverage'"),
        ("buy $50 of ETH and bitcoin weekly", "BTC and ETH"),
        (f"{MONDAYS} unless it is up", "'unless it is up'"),
        (f"don't {MONDAYS}", "don't"),
        ("sell $50 of ETH every Monday", "'sell'"),
        (f"{MONDAYS} and every Friday", "both mon and fri"),
        ("buy $50 of ETH every week and every 2 weeks", "both 1 and 2"),
        ("buy 0.1 ETH every week", "amounts are in dollars"),
        ("buy $1.000 of ETH weekly", "1.000"),
        ("buy -$50 of ETH weekly", "-\\$50"),
        ("buy ETH weekly below $2000", "price level"),
        ("buy when RSI is under 30", "no template reads that"),
        ("buy when sma 20 crosses below sma 50", "crosses below"),
        ("buy $50 of ETH on Monday", "how often"),
        ("buy ETH every Monday", "how much"),
        (f"{MONDAYS} on the golden cross", "one strategy"),
        (f"{MONDAYS}, never sell, stop at -5%", "never selling"),
        (f"{MONDAYS}, max drawdown 10%", "exempt"),
        (f"{MONDAYS}, stop at 0%", "0% would do nothing"),
        ("momentum with a 5% trailing stop", "a trailing stop"),
        ("watch ETH and buy", "buying"),
        ("watch ETH, stop at -5%", "nothing to sell"),
    ],
)
def test_what_no_template_can_do_is_refused_by_name_and_kept_from_a_model(request_, told):
    with pytest.raises(Refused, match=told) as refusal:
        parse(request_)
    assert not isinstance(refusal.value, NotUnderstood)
    assert EXAMPLES[0] in str(refusal.value)


@pytest.mark.parametrize(
    ("request_", "told"),
    [
        (f"{MONDAYS} for 10 weeks", "10 weeks"),
        ("buy $50 of ETH weekly for a week", "'week'"),
        ("buy $50 of ETH twice a week", "twice"),
        (f"{MONDAYS}, stop at +15%", "stop at"),
        ("buy some... ETH", "some"),
        ("please buy ETH for me", "when to buy"),
    ],
)
def test_unknown_words_are_quoted_and_never_dropped(request_, told):
    with pytest.raises(NotUnderstood, match=told):
        parse(request_)


def test_a_stray_number_or_negation_between_any_two_phrases_refuses_the_request():
    for phrases in (["buy", "$50", "of ETH", "every Monday", "stop at -15%"], ["trade", "golden cross", "with $900"]):
        assert parse(" ".join(phrases))
        for place in range(len(phrases) + 1):
            for stray in ("37", "not", "if cheap", "7%"):
                with pytest.raises(Refused):
                    parse(" ".join([*phrases[:place], stray, *phrases[place:]]))


def test_shuffled_words_give_a_plan_or_a_clear_error():
    dice, planned = random.Random(1), 0
    parts = [*(part for example in EXAMPLES for part in example.split(", ")), "every 0 days", "fast 9", "at 99:00"]
    parts += ["9" * 400, "$" + "9" * 400, "on the 31st", "\x1b[2J", "0m candles", "stop 900%", "with $0", "monthly"]
    for _ in range(300):
        try:
            planned += bool(proposed(" ".join(dice.sample(parts, dice.randint(1, 3)))).words)
        except BadInput:
            continue
    assert 10 < planned < 290


def test_the_stop_sells_a_schedule_15_percent_below_its_mean_price_and_buying_goes_on(tmp_path):
    data = candle_file(tmp_path, [100] * 8 + [90] * 3 + [70] * 7)
    stopped = backtest(proposed(f"{MONDAYS}, stop at -15%", data=data, **FREE).plan).trades
    held = backtest(proposed(MONDAYS, data=data, **FREE).plan).trades
    assert [iso(trade.entry_s)[:10] for trade in stopped] == ["2024-01-01", "2024-01-08", "2024-01-15"]
    assert [trade.reason == "stop-loss" for trade in stopped] == [True, True, False]
    assert stopped[0].exit_price / 1e18 == pytest.approx(0.85 * 100 / (50 / 100 + 50 / 90))
    assert [trade.exit_price / 1e18 for trade in held] == [70, 70, 70]


@pytest.mark.parametrize(
    ("when", "candle_s", "times"),
    [
        ("every 2 weeks on Friday", DAY_S, ["01-05T00", "01-19T00", "02-02T00", "02-16T00", "03-01T00"]),
        ("on the first of every month", DAY_S, ["01-01T00", "02-01T00", "03-01T00"]),
        ("every 2 months on the 15th", DAY_S, ["01-15T00"]),
        ("daily at 9pm", HOUR_S, ["12-31T21", "01-01T21", "01-02T21"]),
    ],
)
def test_a_schedule_buys_when_it_says(tmp_path, when, candle_s, times):
    data = candle_file(tmp_path, [100] * 71, candle_s=candle_s)
    trades = backtest(proposed(f"buy $20 {when}", data=data, capital=500, immortal=True).plan).trades
    assert [iso(trade.entry_s)[5:13] for trade in trades] == times


def test_a_cross_takes_its_profit(tmp_path):
    data = candle_file(tmp_path, [100, 99, 98, 97, 96, 95, 94, 93, 92, 91, 100, 100, 100, 120, 120])
    (trade,) = backtest(proposed("EMA 2/3 cross, take profit 8%", data=data, **FREE).plan).trades
    assert (trade.reason, trade.exit_price / 1e18) == ("take-profit", pytest.approx(108))


def test_other_settings_beat_the_prompt_and_the_draft_says_so():
    proposal = proposed(f"{MONDAYS} with $900, stop at -15%", "amount=70", "max_trade_usd=60", capital=700, **BRIEF)
    told = "\n".join(proposal.words + proposal.cautions)
    for words in ("Buy $70.00", "amount 70.0, not the prompt's 50.0", "capital 700", "cuts each buy to $60.00"):
        assert words in told
    assert make_plan(tomllib.loads(proposal.toml)).charter == proposal.plan.charter


def test_a_caution_names_no_flag_since_the_dashboard_shows_it_too():
    (caution,) = proposed(MONDAYS, **BRIEF).cautions
    assert "coinbase:ETH-USD" in caution and "--" not in caution


@pytest.mark.parametrize(("step_s", "warned"), [(3_600, False), (86_400, True)])
def test_the_draft_says_that_daily_candles_leave_a_daily_loss_limit_no_buy_to_stop(tmp_path, step_s, warned):
    data = candle_file(tmp_path, [100] * 9, candle_s=step_s)
    cautions = proposed("EMA 2/3 cross, daily loss 5%", data=data).cautions
    assert any("daily loss limit" in each for each in cautions) is warned


def test_a_plain_run_promises_no_stop():
    proposal = proposed(f"{MONDAYS}, stop at -15%", plain=True, **BRIEF)
    assert "15%" not in "".join(proposal.words)
    assert "no stop, take-profit or limit applies" in proposal.cautions[-1]


@pytest.mark.parametrize(
    ("name", "told"), [("BTC-USD.csv", ["trades BTC"]), ("prices.csv", ["does not say"]), ("ETH-USD.csv", [])]
)
def test_the_draft_says_if_the_market_is_not_the_asset_named(tmp_path, name, told):
    cautions = proposed(MONDAYS, data=candle_file(tmp_path, [1, 2], name)).cautions
    assert all(words in caution for words, caution in zip(told, cautions, strict=True))


@pytest.mark.parametrize(
    ("request_", "fields", "told"),
    [
        ("golden cross on 5m candles", {}, "the market's are 1h"),
        ("50/900 day golden cross", {}, "21,600 of the market's 1h candles"),
        (MONDAYS, {"template_id": "sma-cross"}, "sma-cross is given too"),
    ],
)
def test_a_request_that_the_other_settings_rule_out_is_refused(request_, fields, told):
    with pytest.raises(BadInput, match=told):
        proposed(request_, **fields, **BRIEF)


def test_python_takes_a_prompt_and_warns_of_its_notes():
    with pytest.warns(UserWarning, match="You named ETH"):
        result = golem.backtest(prompt=MONDAYS, end="2024-01-16")
    assert result.buys == 2


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ({"strategy": "/tmp/x.py"}, "'strategy': Extra inputs"),
        ({"max_daily_cost_usd": 999}, "Extra inputs"),
        ({"template": "../x.py"}, "may not choose"),
        ({"parameters": {"amount": 40, "data": "x"}}, "no parameter 'data'"),
        ({"parameters": {"amount": 40, "unit": "eon"}}, "unit must be one of"),
        ({"parameters": {"amount": 960}}, "does not use the prompt's .40"),
        ({"limits": {"max_trade_usd": 81}}, "loosens max_trade_usd"),
        ({"limits": {"max_trade_usd": None}}, "valid number"),
        ({"limits": {"stop_loss_pct": 0.1}}, "exempt"),
        ({"template": "ma-cross", "parameters": {"fast": 40, "stop_loss_pct": 1}}, "loosens stop_loss_pct"),
        ({"not_understood": ["payday"]}, "'payday'"),
        ({"asset": "x" * 5_000}, "over 4,000 characters"),
    ],
)
def test_a_models_draft_is_refused_if_it_oversteps(answer, told):
    request, sound = "tuck $40 away each payday", {"template": "dca", "parameters": {"amount": 40}}
    assert checked_draft(request, json.dumps(sound | {"limits": {"max_trade_usd": 79}}), "m").limits
    with pytest.raises(Refused, match=told):
        checked_draft(request, json.dumps(sound | answer), "m")


def test_a_models_draft_may_not_drop_a_condition():
    with pytest.raises(Refused, match="has a condition"):
        checked_draft("buy $40 weekly if it looks cheap", '{"template": "dca", "parameters": {"amount": 40}}', "m")


def test_a_model_is_called_live_unless_forbidden_and_in_a_replay_only_if_asked():
    live = {"market": "synthetic:live"}
    cases = (live, live | {"llm": False}, live | {"plain": True}, BRIEF, BRIEF | {"llm": True})
    charters = [make_plan(fields).charter for fields in cases]
    assert [charter.llm for charter in charters] == [True, False, False, False, True]
    assert fingerprint(charters[3]) != fingerprint(charters[4])
    with pytest.raises(BadInput, match="llm would do nothing"):
        make_plan(BRIEF | {"plain": True, "llm": True})


def test_default_names_are_those_from_before_charters_had_llm():
    assert [make_plan(fields).charter.name for fields in ({}, {"market": "synthetic:live"})] == [
        "sma-cross-b701ee",
        "sma-cross-32fdff",
    ]
