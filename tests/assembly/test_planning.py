from dataclasses import asdict

import pytest

from golem.assembly.planning import make_plan
from golem.core.errors import BadInput
from golem.core.trading.orders import VenueTerms
from tests.trading_fakes import script_source, write_strategy
from tests.world import START_S, candles_from, write_candles


def plan(*settings, **fields):
    return make_plan({"to": "2024-01-03", **fields}, settings)


def test_the_defaults_are_an_sma_cross_on_a_market_labelled_as_made_up():
    charter = make_plan({}).charter
    assert (charter.strategy.name, charter.capital_micros) == ("sma-cross", 10_000 * 10**6)
    assert charter.strategy.values == {"fast": 20, "slow": 50, "stop_loss_pct": 0.10}
    assert charter.terms == VenueTerms(fee_ppm=1_000, slippage_ppm=500)
    assert "made-up" in charter.market.label


@pytest.mark.parametrize(
    ("template", "settings", "capital", "limits"),
    [
        ("sma-cross", [], 10_000, {"max_trade_usd": None, "max_daily_navs": None, "max_drawdown_pct": 0.13}),
        ("sma-cross", ["stop_loss_pct=20%"], 10_000, {"stop_loss_pct": 0.2}),
        ("sma-cross", ["slippage_bps=80"], 10_000, {"max_slippage_pct": 0.008}),
        ("eth-dca", [], 200, {"max_trade_usd": 100, "max_daily_usd": 100, "max_position_share": 1}),
        ("eth-dca", ["capital=3000"], 3_000, {"max_trade_usd": 100}),
        ("eth-dca", ["weekly_amount=80"], 200, {"max_trade_usd": 160}),
        ("trend-following", [], 500, {"max_trade_usd": 250, "max_trades_per_day": 5, "max_position_share": 0.4}),
        ("trend-following", ["capital=5000"], 5_000, {"max_trade_usd": 2_500, "max_drawdown_pct": 0.10}),
        ("market-observer", [], 10, {"max_trade_usd": 2, "max_trades_per_day": 1, "max_drawdown_pct": 0.05}),
    ],
)
def test_a_template_brings_its_capital_and_its_cage(template, settings, capital, limits):
    charter = plan(*settings, template_id=template).charter
    assert charter.capital_micros == capital * 10**6
    assert limits.items() <= asdict(charter.limits).items()


def test_set_beats_the_manifest_which_beats_the_defaults():
    fields = {"template_params": {"fast": 5, "slow": 30}, "limits": {"max_trade_usd": 9, "daily_loss_pct": False}}
    charter = plan("fast = 7", "max_trade_usd=11", "limits.stop_loss_pct=5%", "fee_bps=2", fee_bps=30, **fields).charter
    assert charter.strategy.values == {"fast": 7, "slow": 30, "stop_loss_pct": 0.10}
    assert (charter.limits.max_trade_usd, charter.limits.daily_loss_pct) == (11, None)
    assert (charter.limits.stop_loss_pct, charter.terms.fee_ppm) == (0.05, 200)


@pytest.mark.parametrize(("given", "respawns"), [("true", None), ("false", 0), ("1", 1), ("0", 0)])
def test_auto_respawn_is_a_switch_or_a_count(given, respawns):
    assert plan(f"auto_respawn={given}").charter.mortality.respawns == respawns


def test_a_plain_run_has_no_cage_credit_mind_or_death():
    charter = plan(plain=True).charter
    assert set(asdict(charter.limits).values()) == {None}
    assert (charter.credit_micros, charter.learning, charter.mortality.immortal) == (0, "off", True)


@pytest.mark.parametrize(
    ("settings", "fields", "message"),
    [
        (["fast"], {}, "--set takes KEY=VALUE"),
        (["fsat=5"], {}, "Did you mean fast?"),
        (["fast=quick"], {}, "fast must be a number"),
        (["fast=2.5"], {}, "fast must be a whole number"),
        (["fast=0"], {}, "fast must be at least 1"),
        (["fast=60"], {}, "fast (60) must be below slow (50)"),
        (["auto_trade=maybe"], {"template_id": "market-observer"}, "auto_trade must be true or false"),
        ([], {"template_params": {"slw": 9}}, "no parameter 'slw'. Did you mean slow?"),
        ([], {"template_id": "sma-crosss"}, "Did you mean sma-cross?"),
        ([], {"limits": {"max_fun": 1}}, "no limit named 'max_fun'"),
        (["capital=24"], {"template_id": "trend-following"}, "needs at least $25.00"),
        (["credit=0.1"], {}, "credit is $0.10, but must be at least"),
        (["max_trade_usd=5"], {"plain": True}, "A plain run has no cage"),
        (["max_slippage_pct=0.0001"], {}, "every buy would be refused"),
        (["asset=usdc"], {}, "asset cannot be USDC"),
        (["from=2024-01-03"], {}, "from must be earlier than to"),
        (["to=2020-01-01"], {}, "It must be 1 to 2,000,000"),
        (["market=synthetic:live"], {}, "A live market starts now"),
    ],
)
def test_what_could_not_work_is_refused_with_its_cause(settings, fields, message):
    with pytest.raises(BadInput) as refusal:
        plan(*settings, **fields)
    assert message in str(refusal.value)


def test_the_default_name_follows_the_settings_so_the_same_command_resumes():
    assert plan("fast=20").charter.name == plan().charter.name != plan("fast=21").charter.name
    assert (plan().named, plan(name="alice").named, plan().renamed("bob").charter.name) == (False, True, "bob")


def test_only_an_unseeded_live_golem_has_a_secret_that_cannot_be_derived():
    live = {"market": "synthetic:live"}
    assert make_plan(live).root_secret != make_plan(live).root_secret
    assert plan(seed=1).root_secret == make_plan(live | {"seed": 1}).root_secret != plan(seed=2).root_secret


@pytest.mark.parametrize(
    ("name", "asset"), [("eth-usdt-1h.csv", "ETH"), ("Coinbase_BTCUSD_1h.csv", "BTC"), ("prices.csv", "COIN")]
)
def test_the_asset_is_taken_from_the_files_name(tmp_path, name, asset):
    assert plan(data=write_candles(tmp_path / name, candles_from([1, 2]))).charter.market.asset == asset


def test_from_is_included_and_to_is_not(tmp_path):
    data = write_candles(tmp_path / "a.csv", candles_from(range(1, 9)))
    chosen = plan("from=2023-01-01T02:00", "to=2023-01-01T05:00", data=data)
    assert ([candle.close for candle in chosen.candles], chosen.charter.market.start_s) == ([3, 4, 5], START_S + 7200)
    with pytest.raises(BadInput, match="It covers 2023-01-01T00:00:00Z to 2023-01-01T07:00:00Z"):
        plan("from=2023-06-01", data=data)


def test_a_file_is_resampled_to_the_strategys_timeframe_but_never_split(tmp_path):
    data = write_candles(tmp_path / "a.csv", candles_from(range(1, 11)))
    coarse = plan(data=data, strategy=write_strategy(tmp_path, script_source({}, timeframe="4h")))
    assert [(candle.open, candle.close) for candle in coarse.candles] == [(1, 4), (5, 8)]
    assert coarse.charter.market.candle_s == 4 * 3600
    with pytest.raises(BadInput, match="wants 5m candles, which cannot be made from the 1h ones"):
        plan(data=data, strategy=write_strategy(tmp_path, script_source({}, timeframe="5m")))
