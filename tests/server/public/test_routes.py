"""The public routes, against figures worked out by hand."""

import zlib
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import pairwise
from statistics import mean, stdev

import pytest

from golem.control import privacy
from golem.core.calendar import DAY_S
from golem.core.snapshot.outline import Mode, mode_of, strategy_type
from golem.server.public import census, leaderboard
from golem.server.public.figures import Period, Results
from golem.store import tables
from golem.store.database import Database, StoreUnavailable, sqlite_url
from golem.store.schema import bring_up_to_date
from golem.strategies.templates import TEMPLATES
from tests.servers import Served, data_of
from tests.stored import Live, Stored, plan_of, settings_for
from tests.world import START_S, candles_from, write_candles

# Each lineage buys at 100 on the second day, with no costs and a stop at 90. Alice has 10 coins, and $10,000 in all.
CLOSES = [100, 100, 110, 105, 120, 120, 130, 125, 150, 150]
# Before the tenth day she deposits as much again as she is worth, $10,500. Then her coins gain $300.
NAVS = [10_000, 10_000, 10_000, 10_100, 10_050, 10_200, 10_200, 10_300, 10_250, 10_500]
SHARE_PRICES = [nav / 10_000 for nav in NAVS] + [1.05 * 21_300 / 21_000]
NOW_MS = 1000 * (START_S + 10 * DAY_S)


def founded(database, folder, name, prices, usd):
    data = write_candles(folder / f"{name}.csv", candles_from(prices, DAY_S))
    free = {"fee_bps": 0, "slippage_bps": 0, "capital": 10_000, "immortal": True, "learning": "off", "credit": 500}
    plan = plan_of(Live.SOURCE, name=name, data=data, **free, to="2023-02-01")
    values = {"usd": float(usd), "stop": 0.1}
    charter = replace(plan.charter, strategy=replace(plan.charter.strategy, values=values))
    return Stored(database, replace(plan, charter=charter))


def to_day(stored, day):
    return stored.run_until(lambda stored: stored.state.estate.now_s >= START_S + day * DAY_S)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("public")
    bring_up_to_date(database := Database(sqlite_url(folder / "golem.db")))
    prices = [*CLOSES[:9], (150, 180, 150, 180), 180, 180]
    alice = to_day(founded(database, folder, "alice", prices, 1_000), 9)
    alice.post("deposit", 10_500)
    to_day(alice, 10)
    to_day(founded(database, folder, "bob", prices, 500), 10)
    to_day(founded(database, folder, "carol", [100, 100, (100, 100, 90, 90), *[90] * 9], 1_000), 10)
    dave = to_day(founded(database, folder, "dave", prices, 100), 3)
    dave.post("kill")
    dave.finish()
    with Served(settings_for(folder, database), database) as served:
        yield served
    database.close()


@contextmanager
def setting(home, name, **changes):
    before = data_of(home.owner.get("/api/v1/privacy", params={"golem_id": name}))
    data_of(home.owner.patch("/api/v1/privacy", params={"golem_id": name}, json=changes))
    yield
    privacy.change(home.site.database, name, before)


def get(home, path, **params):
    return data_of(home.anyone.get(f"/v1/{path}", params=params))


def names(home, path, **params):
    return [each["name"] for each in get(home, path, **params)["items"]]


def test_performance_is_net_of_a_deposit(home):
    shown = get(home, "agents/alice-g0/performance")
    daily = [later / earlier - 1 for earlier, later in pairwise(SHARE_PRICES)]
    expected = {
        "nav": 21_300,
        "total_pnl": 800,
        "total_pnl_percent": 6.5,
        "nav_change_24h": 300 / 21_000,
        "nav_change_7d": 1.065 / 1.01 - 1,
        "nav_change_30d": 0.065,
        "max_drawdown": 50 / 10_100,
        "sharpe_ratio": mean(daily) / stdev(daily) * 365**0.5,
        "trade_count": 0,
        "inception_date": 1000 * START_S,
        "as_of": NOW_MS,
    }
    assert {key: shown[key] for key in expected} == pytest.approx(expected)
    assert [each["share_price"] for each in shown["nav_series"]] == pytest.approx(SHARE_PRICES)
    assert (shown["mode"], shown["win_rate"], shown["last_trade_at"]) == ("replay", None, None)


def test_trades_are_counted_once_however_often_they_are_read(home):
    for _ in range(2):
        stopped, settled = (get(home, f"agents/{name}/performance") for name in ("carol", "dave"))
        assert (stopped["trade_count"], stopped["win_rate"], stopped["total_pnl"]) == pytest.approx((1, 0, -100))
        assert (settled["trade_count"], settled["win_rate"], settled["total_pnl"]) == (1, 1, 5)  # one coin, at 105
        assert settled["avg_holding_period_secs"] == 2 * DAY_S
        assert settled["last_trade_at"] == 1000 * (START_S + 3 * DAY_S)


def test_a_vault_is_the_capital_with_a_share_price_that_no_deposit_moves(home):
    address = get(home, "agents/alice")["address"]
    vault = get(home, f"vaults/{address.upper()}")
    assert vault == get(home, "vaults")["items"][0]
    assert (vault["tvl"], vault["depositors"], vault["apy_30d"]) == (21_300, 1, None)
    assert (vault["share_price"], vault["apy_7d"]) == pytest.approx((1.065, (1.065 / 1.01) ** (365 / 7) - 1))
    points = get(home, f"vaults/{address}/nav", period="24h", interval="4h")["nav_series"]
    assert [each["timestamp"] for each in points] == [NOW_MS - hours * 3_600_000 for hours in range(24, -1, -4)]
    with setting(home, "alice", publish_trade_count=False):
        assert len(get(home, f"vaults/{address}/nav", period="24h", interval="1h")["nav_series"]) == 2
    assert names(home, "vaults", mode="paper") == []


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"sort": "pnl"}, "alice bob carol"),
        ({"sort": "tvl", "order": "asc", "status": "all"}, "carol dave bob alice"),
        ({"status": "dead"}, "dave"),
        ({"sort": "pnl", "limit": 1, "cursor": 1}, "bob"),
        ({"strategy": "custom", "chain": "paper", "mode": "replay", "min_score": 10, "sort": "age"}, "alice bob carol"),
        ({"tier": "basic", "status": "all"}, "dave"),
        ({"strategy": "trend"}, ""),
        ({"strategy": "yield"}, ""),
        ({"strategy": "liquidity"}, ""),
        ({"mode": "paper"}, ""),
        ({"min_score": 1000}, ""),
    ],
)
def test_agents_are_filtered_and_sorted(home, query, found):
    assert names(home, "agents", **query) == found.split()


def test_neither_a_sort_nor_a_filter_gives_away_what_a_setting_hides(home):
    with setting(home, "alice", publish_performance=False, publish_strategy_metadata=False):
        for sort in ("score", "tvl", "pnl", "sharpe"):
            assert [names(home, "agents", sort=sort, order=order)[-1] for order in ("asc", "desc")] == ["alice"] * 2
        for query in ({"min_score": 0}, {"tier": "sandbox"}, {"strategy": "custom"}):
            assert sorted(names(home, "agents", **query)) == ["bob", "carol"]
        for metric in leaderboard.Metric:
            assert sorted(names(home, "leaderboard", mode="replay", metric=metric)) == ["bob", "carol"]
        assert "tvl" in get(home, "agents")["items"][0]
    with setting(home, "alice", publish_win_rate=False):
        assert "alice" not in names(home, "leaderboard", mode="replay", metric="reputation")


def test_the_leaderboard_ranks_one_mode_and_by_default_no_replay(home):
    assert names(home, "leaderboard", metric="pnl") == []
    rows = get(home, "leaderboard", metric="pnl", mode="replay", period="all")["items"]
    assert [(each["rank"], each["agent_id"]) for each in rows] == list(
        enumerate(["alice-g0", "bob-g0", "dave-g0", "carol-g0"], start=1)
    )
    assert [each["value"] for each in rows] == pytest.approx([0.065, 0.04, 0.0005, -0.01])
    week = [later / earlier - 1 for earlier, later in pairwise(SHARE_PRICES[3:])]
    by_name = {each["name"]: each["value"] for each in get(home, "leaderboard", mode="replay", period="7d")["items"]}
    assert by_name["alice"] == pytest.approx(mean(week) / stdev(week) * 365**0.5)


def test_an_owner_may_leave_the_leaderboard_or_go_under_a_pseudonym_that_lasts(home):
    with setting(home, "alice", leaderboard_opt_out=True):
        assert names(home, "leaderboard", metric="tvl", mode="replay") == ["bob", "carol"]
    seen = []
    for _ in range(2):
        with setting(home, "alice", leaderboard_anonymous=True):
            seen.append(get(home, "leaderboard", metric="tvl", mode="replay")["items"][0])
            assert seen[-1]["name"] not in str([get(home, path) for path in ("agents", "agents/alice", "vaults")])
    assert seen[0] == seen[1]
    assert "alice" not in str(seen)


def test_a_reputation_is_the_sum_of_the_milestones_shown(home):
    shown = get(home, "agents/dave/reputation")
    # registered, first deposit, $1K, $10K and one profitable exit
    assert sorted(each["points"] for each in shown["milestones"]) == [10, 25, 25, 30, 50]
    assert (shown["score"], shown["tier"]) == (140, "basic")


@pytest.mark.parametrize(
    "path", ["agents/alicf", "agents/alice-g7/performance", "agents/%C3%A9/reputation", "vaults/0x1"]
)
def test_a_public_refusal_suggests_no_name(home, path):
    refused = home.anyone.get(f"/v1/{path}")
    assert (refused.status_code, refused.json()["error"]["message"]) == (404, "Nothing public goes by that name.")


def test_a_crowd_of_anonymous_callers_is_turned_away_rather_than_given_the_servers_threads(home):
    with ExitStack() as crowd:
        callers = census.census_at(home.site)._callers
        for _ in range(census.CALLERS_AT_ONCE):
            crowd.enter_context(callers)
        refused = home.anyone.get("/v1/agents")
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert home.owner.get("/api/v1/privacy?golem_id=bob").status_code == 200
    assert home.anyone.get("/v1/agents").status_code == 200


def test_a_list_rereads_only_so_many_lineages_but_never_lags_behind_a_setting(database, tmp_path):
    both = [to_day(founded(database, tmp_path, name, CLOSES, 1_000), 2) for name in ("alice", "bob")]
    counted = census.Census(database)

    def read(refreshed):
        with database.read() as connection:
            return [(each.now.nav_usd, each.privacy.publish_win_rate) for each in counted.every(connection, refreshed)]

    assert read(0) == [(10_000, True)] * 2
    for stored in both:
        to_day(stored, 3)
    assert read(1) == [(10_100, True), (10_000, True)]
    privacy.change(database, "bob", {"publish_win_rate": False})
    assert read(0) == [(10_100, True), (10_100, False)]
    with database.write() as connection:
        connection.execute(tables.golems.update().where(tables.golems.c.id == "alice-g0"), {"state": "{", "version": 0})
    assert read(1) == [(10_100, False)]


@pytest.mark.parametrize(
    ("field", "kind", "days", "earns"),
    [
        (10, "coinbase:ETH-USD", 30, True),
        (9, "kraken:ETH-USD", 30, False),
        (10, "kraken:ETH-USD", 29, False),
        (10, "synthetic:live", 30, False),
    ],
)
def test_the_sharpe_milestone_goes_to_the_best_of_ten_after_a_month_of_real_prices(
    home, monkeypatch, field, kind, days, earns
):
    counted, awarded = census.census_at(home.site), []
    with home.site.database.read() as connection:
        model = counted.every(connection)[0]
    charter = replace(
        model.lineage.charter, market=replace(model.lineage.charter.market, kind=kind, candles_sha256=None)
    )
    entrants = [
        replace(
            model,
            lineage=replace(model.lineage, name=f"n{place}", charter=charter),
            now=replace(model.now, time_s=START_S + days * DAY_S),
            results={Period.MONTH: Results(0, 0, 1.0 + place)},
        )
        for place in range(field)
    ]
    monkeypatch.setattr(counted, "every", lambda *_, **__: entrants)
    monkeypatch.setattr(leaderboard.reputation, "award", lambda _, name, **what: awarded.append((name, what)))
    leaderboard.award_top_tenth(home.site)
    assert awarded == ([("n9", {"top_tenth": True})] if earns else [])


def test_every_template_has_a_type_and_made_up_prices_never_pass_for_paper_trading():
    charter = plan_of().charter
    for name in TEMPLATES:
        assert strategy_type(replace(charter, strategy=replace(charter.strategy, name=name, sources={}))) != "custom"
    live = replace(charter.market, candles_sha256=None)
    modes = [
        mode_of(replace(charter, market=replace(live, kind=kind))) for kind in ("synthetic:live", "kraken:ETH-USD")
    ]
    assert [mode_of(charter), *modes] == [Mode.SYNTHETIC, Mode.SYNTHETIC, Mode.PAPER]


def test_torn_candles_leave_one_lineage_out_but_a_lost_database_is_not_an_empty_list(home, monkeypatch):
    failures, sound = {"bob": zlib.error("torn")}, census.Course

    def course(database, connection, lineage, state):
        if lineage.name in failures:
            raise failures[lineage.name]
        return sound(database, connection, lineage, state)

    monkeypatch.setattr(census, "Course", course)
    census.census_at.cache_clear()
    assert {each["name"] for each in data_of(home.anyone.get("/v1/agents"))["items"]} == {"alice", "carol"}
    failures["bob"] = StoreUnavailable("locked")
    assert home.anyone.get("/v1/agents").status_code == 503
