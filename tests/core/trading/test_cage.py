import pytest

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.errors import BadInput
from golem.core.payloads import Stage
from golem.core.trading.cage.limits import parse_limit, wait_before_s
from golem.strategies import Buy, Sell, TargetExposure
from tests.trading_fakes import NO_BREAKERS, alerts, clipped, coins, exits_taken, fills, scripted, skipped, steps
from tests.world import START_S

HOLD_ON = "stop_loss_pct=off"


def buys(world):
    """(the hour it filled, the dollars it spent) for each buy."""
    bought = [entry.fill for entry in world.entries if entry.kind == "buy"]
    return [((fill.time_s - START_S) // HOUR_S, round(fill.micros / 10**6, 2)) for fill in bought]


@pytest.mark.parametrize(
    ("setting", "spent", "reason", "cut", "refused"),
    [
        ("max_trade_usd=700", [700, 700, 700], "the limit on one trade", 3, 0),
        ("max_daily_usd=1500", [1000, 500], "the limit on a day's spending", 1, 1),
        ("max_daily_navs=0.12", [1000, 200], "the limit on a day's turnover", 1, 1),
        ("max_position_share=0.25", [1000, 1000, 500], "the limit on position size", 1, 0),
        ("max_trades_per_day=2", [1000, 1000], "the limit on trades a day", 0, 1),
    ],
)
def test_each_limit_cuts_three_buys_of_1000_and_is_counted(tmp_path, setting, spent, reason, cut, refused):
    script = dict.fromkeys(range(3), Buy(usd=1000))
    world = scripted(tmp_path, [100] * 5, script, settings=[setting]).run_to_end()
    assert [usd for _, usd in buys(world)] == spent
    assert (clipped(world), skipped(world)) == ({reason: cut} if cut else {}, {reason: refused} if refused else {})
    assert [reason in event.words() for event in world.events("permit.blocked")] == [True] * (cut + refused)


@pytest.mark.parametrize("setting", ["max_daily_usd=1500", "max_position_share=0.15"])
def test_unconfirmed_entries_count_against_the_limits(tmp_path, setting):
    world = scripted(tmp_path, [100] * 3, {0: [Buy(usd=1000)] * 3}, settings=[setting]).run_to_end()
    assert buys(world) == [(1, 1000), (1, 500)]


def test_a_days_allowance_returns_24_hours_after_it_was_spent(tmp_path):
    world = scripted(tmp_path, [100] * 30, {"else": Buy(usd=100)}, settings=["max_trades_per_day=1"]).run_to_end()
    assert buys(world) == [(1, 100), (25, 100)]


def test_only_the_markets_asset_may_be_bought(tmp_path):
    world = scripted(tmp_path, [100] * 3, {0: [Buy(asset="DOGE"), Buy(usd=5, asset="ETH")]}).run_to_end()
    assert (buys(world), skipped(world)) == ([(1, 5)], {"the asset is not on the allow-list": 1})


@pytest.mark.parametrize(
    ("setting", "hours"), [("min_rebalance_hours=3", [1, 4]), ("max_rebalances_per_day=2", [1, 2])]
)
def test_rebalances_are_spaced_and_rationed(tmp_path, setting, hours):
    script = {hour: TargetExposure((hour + 1) / 10) for hour in range(5)}
    world = scripted(tmp_path, [100] * 7, script, settings=[setting]).run_to_end()
    assert [hour for hour, _ in buys(world)] == hours
    assert skipped(world) == {"the limit on rebalancing": 3}


@pytest.mark.parametrize(
    ("other_off", "price", "reopens", "reason"),
    [("max_drawdown_pct=off", 89, 24, "the daily loss limit"), ("daily_loss_pct=off", 86, 27, "the drawdown limit")],
)
def test_a_tripped_breaker_passes_only_exits_and_scheduled_buys_until_it_resets(
    tmp_path, other_off, price, reopens, reason
):
    script = {0: Buy(), 1: None, 2: Sell(), 5: Buy(usd=7, scheduled=True), "else": Buy(usd=100)}
    world = scripted(tmp_path, [100, 100] + [price] * (reopens - 1), script, settings=[HOLD_ON, other_off])
    world.run_to_end()
    assert exits_taken(world)[0] == ("signal", price)
    assert buys(world) == [(1, 10_000), (6, 7), (reopens, 100)]
    assert skipped(world)[reason] == reopens - 5


@pytest.mark.parametrize(
    ("prices", "tripped"),
    [
        ([90.1], []),
        ([89.9], ["daily_loss"]),
        ([120, 104.5], []),
        ([120, 104.3], ["drawdown"]),
        ([120] + [110] * 26 + [104.3], []),
    ],
)
def test_breakers_trip_at_10_percent_in_a_day_and_13_from_the_24_hour_peak(tmp_path, prices, tripped):
    world = scripted(tmp_path, [100, 100, *prices], {0: Buy()}, settings=[HOLD_ON]).run_to_end()
    assert [rule for rule in ("daily_loss", "drawdown") if alerts(world, rule)] == tripped


@pytest.mark.parametrize(("falls_at", "told"), [(22, "no entries until 00:00 UTC"), (23, "the day that has ended")])
def test_a_days_loss_is_told_once_even_from_its_last_candle_and_bars_no_buy_of_the_next(tmp_path, falls_at, told):
    prices, script = [100] * falls_at + [89] * (27 - falls_at), {0: Buy(usd=9_900), 23: Buy(usd=50)}
    world = scripted(tmp_path, prices, script, settings=[HOLD_ON]).run_to_end()
    (alert,) = [each for each in world.events("owner.alert") if each.rule == "daily_loss"]
    assert told in alert.message
    assert world.state.estate.record.violated_at_s is not None
    assert [hour for hour, _ in buys(world)] == [1, 24]


def test_the_lineage_loss_limit_sells_everything_and_waits_for_the_owner(tmp_path):
    settings = [HOLD_ON, *NO_BREAKERS, "lineage_loss_pct=0.5"]
    world = steps(scripted(tmp_path, [100, 100, 51] + [49] * 8, {0: Buy(), 7: Buy()}, settings=settings), 3)
    assert world.state.stage is Stage.ACTIVE
    steps(world, 4)
    assert (world.state.stage, exits_taken(world)) == (Stage.PAUSED, [("lineage loss limit", 49)])
    world.command("resume")
    assert (coins(steps(world, 3)), len(alerts(world, "lineage_loss"))) == (100, 1)


def test_tightening_acts_at_once_and_loosening_an_hour_later(tmp_path):
    world = steps(scripted(tmp_path, [100] * 6, {"else": Buy(usd=1000)}), 1)
    assert world.command("limit", "max_trade_usd=100").text == "max_trade_usd is now 100."
    steps(world, 1)
    assert "in 1 hour" in world.command("limit", "max_trade_usd=off").text
    assert world.state.estate.cage.limits.max_trade_usd == 100
    assert [size for _, size, _ in fills(steps(world, 2))] == [10, 1, 10]


@pytest.mark.parametrize(("second_thought", "expected"), [(None, 0.5), ("max_drawdown_pct=0.13", 0.13)])
def test_loosening_the_drawdown_waits_a_day_and_can_be_taken_back(tmp_path, second_thought, expected):
    world = steps(scripted(tmp_path, [100] * 30, {}), 1)
    world.command("limit", "max_drawdown_pct=50%")
    assert steps(world, 23).state.estate.cage.limits.max_drawdown_pct == 0.13
    if second_thought:
        world.command("limit", second_thought)
    assert steps(world, 1).state.estate.cage.limits.max_drawdown_pct == expected


@pytest.mark.parametrize(
    ("name", "old", "new", "wait_s"),
    [
        ("max_trade_usd", None, 5, 0),
        ("max_trade_usd", 5, 6, HOUR_S),
        ("stop_loss_pct", 0.1, 0.05, 0),
        ("stop_loss_pct", 0.1, None, HOUR_S),
        ("min_rebalance_hours", 1, 2, 0),
        ("min_rebalance_hours", 2, 1, HOUR_S),
        ("max_drawdown_pct", 0.13, None, DAY_S),
    ],
)
def test_only_a_looser_limit_waits(name, old, new, wait_s):
    assert wait_before_s(name, old, new) == wait_s


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [("max_fun", 1, "no limit named"), ("stop_loss_pct", 10, "at most 1"), ("max_trade_usd", "nan", "finite")],
)
def test_a_senseless_limit_is_refused(name, given, message):
    with pytest.raises(BadInput, match=message):
        parse_limit(name, given)
