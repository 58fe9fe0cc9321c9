"""What a lineage earns by living, what the owner's settings leave of it, and what its siblings say."""

from dataclasses import replace
from pathlib import Path

import pytest

from golem.core.calendar import DAY_S, iso, parse_time
from golem.core.clade.mail import Alert, Claim
from golem.core.mind.rules import Clause
from golem.core.privacy import Privacy
from golem.core.reputation.milestones import MILESTONES
from golem.core.reputation.record import Belief, Record, Witnessed
from golem.core.reputation.standing import reputation_of, score_and_tier, trust_of
from golem.strategies import Buy, Sell
from tests.core.clade.siblings import Mailbox, claim
from tests.core.mind.rigs import golem, proved, through, tried, veto, walk
from tests.core.rigs import SHORT_LIFE, replay, succeeded, ticked
from tests.trading_fakes import FREE, FlakyVenue, scripted, steps
from tests.world import World, candles_from, write_candles

EVERYTHING = Record({each.id: 0 for each in MILESTONES}, profitable_exits=5, profit_usd=500)
NIGHT = Clause("hour_utc", "<", 10)


@pytest.fixture
def daily(tmp_path):
    """Holds $1,000 of the coin, on daily candles."""

    def start(prices, first_day="2023-01-01", settings=()):
        data = write_candles(tmp_path / "days.csv", candles_from(prices, DAY_S, parse_time(first_day)))
        return World(
            settings, data=data, strategy=Path(__file__).with_name("holder.py"), learning="off", **FREE
        ).start()

    return start


def earned(world):
    return {name: iso(time_s)[:10] for name, time_s in world.state.estate.record.earned.items()}


def test_twenty_milestones_add_up_to_a_thousand_in_the_specified_parts():
    points = {}
    for each in MILESTONES:
        points.setdefault(each.category, []).append(each.points)
    assert points == {
        "entry": [10, 30, 60],
        "time": [20, 40, 60, 80],
        "capital": [25, 50, 75, 100],
        "behaviour": [25, 60, 80, 100, 100],
        "ecosystem": [25, 20, 20, 20],
    }


def test_a_year_of_steady_gains_earns_each_milestone_on_its_day(daily):
    world = ticked(daily([100 + day / 10 for day in range(370)]), 366)
    assert earned(world) == {
        **dict.fromkeys(("registered", "first_deposit", "managed_1k", "managed_10k"), "2023-01-01"),
        **dict.fromkeys(("active_30_days", "clean_30_days"), "2023-01-31"),
        **dict.fromkeys(("active_90_days", "clean_90_days", "three_profitable_months"), "2023-04-01"),
        "active_180_days": "2023-06-30",
        "active_365_days": "2024-01-01",
    }
    told = [(each.score, each.tier) for each in world.events("reputation.changed")]
    assert told == [(115, "sandbox"), (195, "basic"), (415, "basic"), (475, "basic"), (555, "basic")]


@pytest.mark.parametrize(
    ("start", "dip", "day"), [("2023-01-20", range(0), "2023-05-01"), ("2023-01-01", range(50, 65), "2023-06-01")]
)
def test_a_part_of_a_month_is_no_month_and_a_losing_one_starts_the_count_again(daily, start, dip, day):
    prices = [100.0 if each in dip else 100 + each / 100 for each in range(160)]
    assert earned(ticked(daily(prices, start), 155))["three_profitable_months"] == day


def test_paused_days_earn_nothing(daily):
    world = ticked(daily([100] * 50), 10)
    world.command("pause")
    assert "active_30_days" not in earned(steps(world, 35)) and world.state.estate.record.active_s == 10 * DAY_S


@pytest.mark.parametrize(
    ("settings", "dip", "day"),
    [
        (["max_trade_usd=500"], 100, "2023-01-31"),  # cut down, which is the cage's everyday work
        (["max_drawdown_pct=0.001"], 95, "2023-02-11"),
        (["max_trade_usd=0"], 100, None),  # refused, every day
    ],
)
def test_a_tripped_loss_limit_or_a_refused_entry_starts_the_clean_days_again(daily, settings, dip, day):
    world = ticked(daily([100] * 11 + [dip] * 40, settings=settings), 45)
    assert earned(world).get("clean_30_days") == day
    assert (world.state.estate.record.conduct.beta > 1) is (day != "2023-01-31")


@pytest.mark.parametrize("limit", ["daily_loss_pct", "lineage_loss_pct"])
def test_the_other_loss_limits_are_violations_too(limit):
    world = ticked(replay([100] * 3 + [95] * 3, settings=[f"{limit}=0.001"]), 3)
    assert world.state.estate.record.violated_at_s is None
    assert steps(world, 1).state.estate.record.violated_at_s == 3 * 3_600


def test_a_milestone_outlasts_a_withdrawal_and_a_death():
    world = replay(credit=SHORT_LIFE).start()
    world.command("deposit", 40_000)
    world.command("withdraw", 45_000)
    succeeded(world)
    assert {"managed_50k", "registered"} <= earned(world).keys() and "managed_100k" not in earned(world)
    assert [each.score for each in world.events("reputation.changed")] == [115, 190]
    assert world.state.estate.record.active_s == world.lives[0].state.vitality.lived_s > 0


def test_one_sale_is_one_exit_however_many_lots_and_fills(tmp_path):
    venue = FlakyVenue()
    script = {0: Buy(usd=100), 1: Buy(usd=100), 2: Buy(usd=100), 4: Sell()}
    world = steps(scripted(tmp_path, [100] * 4 + [105] * 4, script, ports={"venue": venue.around}), 4)
    venue.halves = 1
    steps(world, 1)
    venue.fill_the_rest()
    record = steps(world, 1).state.estate.record
    assert (record.profitable_exits, record.trading) == (1, Belief(2, 1))
    assert world.state.counters.trades == {"win": len(world.trades)} and len(world.trades) >= 3


def test_tiers_rise_with_exits_and_profit_and_fall_when_the_profit_is_gone(tmp_path):
    script = {number: Sell() if number % 3 == 2 else Buy() if number % 3 == 0 else None for number in range(9)}
    prices = [100, 100, 104, 104, 104, 108, 108, 108, 100, *[100] * 20]
    rows = [
        (first, max(first, last), min(first, last), last) for first, last in zip([100, *prices], prices, strict=False)
    ]
    world = steps(scripted(tmp_path, rows, script), 26)
    assert [each.tier for each in world.events("reputation.changed")] == ["sandbox", "basic", "verified", "basic"]


@pytest.mark.parametrize(
    ("settings", "standing", "has_trust"),
    [
        ({}, (1_000, "sovereign"), True),
        ({"leaderboard_opt_out": True}, (900, "sovereign"), True),
        ({"clade_sharing_enabled": False}, (915, "trusted"), True),
        ({"publish_performance": False}, (250, "basic"), False),
        ({"publish_win_rate": False}, (1_000, "sovereign"), False),
    ],
)
def test_privacy_settings_leave_milestones_out_and_erase_none(settings, standing, has_trust):
    found = reputation_of(replace(replay().state.estate, record=EVERYTHING), Privacy(**settings))
    assert ((found.score, found.tier), found.trust is not None) == (standing, has_trust)
    assert all(each.earned for each in found.milestones)
    assert sum(each.points for each in found.milestones if each.counts) == found.score


def test_a_tier_needs_all_that_the_tiers_below_it_need():
    assert score_and_tier(replace(EVERYTHING, profit_usd=499), Privacy()) == (1_000, "basic")


@pytest.mark.parametrize(
    ("seen", "score"),
    [
        (Witnessed(top_tenth=True), 100),
        (Witnessed(reached_lethe=True), 20),
        (Witnessed(adopted=9), 0),
        (Witnessed(adopted=10), 20),
    ],
)
def test_what_others_have_seen_counts(seen, score):
    assert score_and_tier(Record(), Privacy(), seen)[0] == score


def test_trust_follows_its_formula_and_old_weeks_fade(daily):
    assert trust_of(Record()) == pytest.approx(0.25)
    record = Record(trading=Belief(6, 2), conduct=Belief(3, 1))
    assert trust_of(record, Witnessed(confirmed=4)) == pytest.approx(0.75 * 0.8)
    world = daily([100] * 20)
    world.life.witnessed = Witnessed(confirmed=4)
    record = ticked(world, 14).state.estate.record
    assert (record.sharing.alpha, record.sharing.beta) == (pytest.approx(3 * 0.95**2), 1)
    assert (record.conduct.alpha, record.conduct.beta) == (pytest.approx(2.9), 1)


def test_a_plain_golem_has_no_reputation():
    world = replay([100, 100, 110, 110], plain=True).run_to_end()
    assert (earned(world), world.events("reputation.changed")) == ({}, [])


@pytest.mark.parametrize(("chosen", "shares"), [(None, True), (Privacy(clade_sharing_enabled=False), False)])
def test_the_owners_setting_decides_whether_it_shares_and_earns_by_it(chosen, shares):
    mail = Mailbox()
    world = golem(candles_from([100] * 5 + [80, 60, 60]), ports=mail.ports)
    world.life.chosen_privacy = chosen
    proved(world, veto(NIGHT))
    world.run_to_end()
    assert bool(mail.sent(Claim)) is bool(mail.sent(Alert)) is shares
    assert ("clade_entry" in earned(world)) is ("bloodstain" in earned(world)) is shares


@pytest.mark.parametrize(
    ("layer", "gain", "said"),
    [
        ("clade", 1, [Witnessed(adopted=1), Witnessed(confirmed=1)]),
        ("clade", -1, [Witnessed(adopted=1), Witnessed(contradicted=1)]),
        ("lethe", 1, []),
    ],
)
def test_a_sibling_is_credited_when_its_entry_is_adopted_proved_or_refuted(layer, gain, said):
    mail = Mailbox()
    world = golem(walk(20), ports=mail.ports)
    mail.put(claim(world, veto(NIGHT), layer=layer))
    heard, commit = [], world.life.ports.journal.commit
    world.life.ports.journal.commit = lambda *saved: (heard.extend(saved[2].testimony), commit(*saved))
    shelf = through(world, 0).life.windows.grimoire.borrowed
    (entry,) = shelf
    while list(shelf):
        tried(world, entry, gain)
    world.life.commit()
    assert [(each.author, each.witness, each.seen) for each in heard] == [("bob", "alice", seen) for seen in said]
