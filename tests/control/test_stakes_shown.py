"""A lineage that lends and provides liquidity on paper, wherever it is shown or exported."""

import csv
import json
import tomllib
from contextlib import closing
from decimal import Decimal
from types import SimpleNamespace

import pytest

from golem.assembly.planning import make_plan
from golem.control import inspection
from golem.control.chat import reports
from golem.control.commanding import rehearsal
from golem.control.export.statement import statement
from golem.control.home import open_database
from golem.control.views import curves
from golem.core.errors import BadInput
from golem.core.trading.book import Release
from golem.core.trading.stakes import LENT
from golem.lab.api_result import result_of
from golem.lab.backtest import backtest
from golem.lab.report.curves import curves_of
from golem.lab.report.history import history_of
from golem.lab.report.stored import stored_history
from tests.chained import script_file
from tests.control.test_export import rows_in, totals
from tests.servers import Served, data_of
from tests.stored import Stored, golem_command, settings_for

FIRST = {1: "Supply(usd=4000)", 2: "OpenRange(usd=5000, width=0.05)", 10: "Withdraw(fraction=0.5)"}
INTENTS = FIRST | {20: "OpenRange(usd=3000)"}
SPAN = {"from": "2024-01-01", "to": "2024-01-03"}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """It has taken half of its deposit back, moved its range and been given more cash, and is still alive."""
    folder = tmp_path_factory.mktemp("stakes")
    with closing(open_database(settings := settings_for(folder))) as database:
        golem, stood = (
            Stored(database, make_plan({"name": "alice", "strategy": script_file(folder, INTENTS), **SPAN})),
            {},
        )
        while golem.state.heartbeat.tick < 30:
            golem.step()
            estate = golem.state.estate
            if estate.price and estate.now_s not in stood:
                stood[estate.now_s] = estate.performance.growth
                curves.curve(database, "alice")  # so that the ledger is read a little at a time
                if len(stood) == 15:
                    golem.post("deposit", 5_000)
        with Served(settings, database) as served:
            yield SimpleNamespace(settings=settings, database=database, served=served, golem=golem, stood=stood)


def test_stakes_are_positions_and_with_the_cash_they_are_the_capital(home, capsys):
    money = json.loads(golem_command(capsys, home.settings, "status", "alice", "--json")[1])["performance"]
    lent, pooled = money["positions"]
    span = pooled["range"]
    assert (lent["position_type"], pooled["position_type"]) == ("lending", "liquidity")
    assert lent["value_usdc"] == pytest.approx(2_000 + lent["pnl_usdc"]) and 0 < lent["pnl_usdc"] < 1
    parts = pooled["size"] * money["price"] + span["cash_usdc"] + span["fees_usdc"]
    assert pooled["value_usdc"] == pytest.approx(parts) and span["fees_usdc"] > 0
    assert span["high"] / span["low"] == pytest.approx(1.1 / 0.9, rel=0.005)
    assert money["nav_usdc"] == pytest.approx(money["cash_usdc"] + lent["value_usdc"] + pooled["value_usdc"], abs=1)


def test_the_screens_and_chat_name_each_stake(home, capsys):
    def said(*words):
        return golem_command(capsys, home.settings, *words)[1]

    for screen in (said("status", "alice"), said("trades", "alice"), reports.portfolio(home.database, "alice")):
        assert " deposit of USDC" in screen and " range from " in screen and "only cash" not in screen
    assert "lending, liquidity" in said("list") and "Lent $4,000.00" in said("logs", "alice")
    assert "Lent $4,000.00" in said("trades", "alice", "--why") and "out of lending" in said("trades", "alice", "--why")
    assert [row.get("stake") for row in json.loads(said("trades", "alice", "--json"))][:2] == ["lending", "liquidity"]


def test_the_routes_give_each_stakes_assets(home):
    positions = data_of(home.served.reader.get("/api/v1/positions"))["items"]
    for held in positions:
        fees = held["metadata"]["range"]["fees_usdc"] if held["metadata"]["range"] else 0
        assert sum(each["amount"] * each["price_usd"] for each in held["assets"]) + fees == pytest.approx(
            held["total_value_usd"]
        )
    assert [len(held["assets"]) for held in positions] == [1, 2]
    moved = data_of(home.served.reader.get("/api/v1/decisions"))["items"][-1]
    assert (moved["side"], moved["stake"]["usd"]) == ("supply", 4_000)


def test_a_stake_that_cannot_be_taken_back_is_a_warning(home):
    golem = home.golem.golem
    golem.state.estate.book.releases[LENT] = Release("signal", refusals=1, last_refusal="all of it is lent out")
    [warning] = inspection.outline_of(home.golem.lineage, golem).snapshot.performance.warnings
    assert warning == "A withdrawal from lending was refused, and is being tried again: all of it is lent out."


def test_curves_rebuilt_from_the_ledger_stay_within_a_basis_point_of_the_golem(home):
    points = {point.time_s: point.growth for point in curves.curve(home.database, "alice")}
    drawn = curves_of(stored_history(home.database, "alice"))
    reported = {bar.time_s: growth for bar, growth in zip(drawn.bars, drawn.growth, strict=True)}
    assert {time_s: points[time_s] for time_s in home.stood} == pytest.approx(home.stood, abs=1e-4)
    assert {time_s: reported[time_s] for time_s in home.stood} == pytest.approx(home.stood, abs=1e-4)


def test_the_export_adds_up_and_only_what_a_deposit_earned_is_interest(home):
    rows = rows_in(statement(home.database, "alice", 2024, paper=True).csv)
    assert totals(rows) == {asset: held for asset, held in home.golem.wallet.items() if asset in ("USDC", "SYN")}
    [interest] = [row for row in rows if row["Label"] == "lending interest"]
    earned = inspection.trades(home.database, "alice")[0].pnl_micros
    assert Decimal(interest["Received Amount"]) * 10**6 == earned > 0
    book, pooled = home.golem.book, totals(row for row in rows if row["Label"].endswith(" pool"))
    assert pooled == {"USDC": -book.stakes[LENT].cost_micros - book.pool.entry_micros, "SYN": -book.pool.entry_units}


def test_a_backtests_result_report_testament_and_file_tell_stakes_from_coins(tmp_path, capsys):
    script = script_file(tmp_path, FIRST)
    tested = backtest(make_plan({"strategy": script, **SPAN}))
    result, drawn = result_of(tested, None), curves_of(history_of(tested))
    assert all(abs(point.equity - 10_000) < 300 for point in result.equity)
    assert [10_000 * growth for growth in drawn.growth[1:]] == pytest.approx([point.equity for point in result.equity])
    assert drawn.mindless_coincides and result.stakes == ["lending", "lending", "liquidity", None]
    assert "My first trade: lent on 2024-01-01, took it back on" in tested.journals[0].testament.what_i_learned[1]
    words = (
        "backtest",
        "--strategy",
        script,
        "--from",
        SPAN["from"],
        "--to",
        SPAN["to"],
        "--trades",
        tmp_path / "t.csv",
    )
    golem_command(capsys, settings_for(tmp_path), *words)
    with (tmp_path / "t.csv").open() as file:
        assert [row["stake"] for row in csv.DictReader(file)] == ["lending", "lending", "liquidity", ""]


@pytest.mark.parametrize("template", ["stablecoin-yield", "lp-management", "yield-optimizer"])
def test_a_yield_template_can_be_previewed_over_http(home, template):
    plan = data_of(home.served.owner.post("/api/v1/golems/preview", json={"template_id": template, "to": "2024-01-03"}))
    assert plan["words"][-1].endswith("on paper.") and "made up" in plan["cautions"][0]
    assert tomllib.loads(plan["manifest"])["template_id"] == template


@pytest.mark.parametrize(
    "field", [{"venue": "chain"}, {"network": "base"}, {"custody": "embedded"}, {"owner": "0x1"}, {"keystore": "k"}]
)
def test_a_chain_is_refused_over_http(home, field):
    for route in ("golems", "golems/preview"):
        refused = home.served.owner.post(f"/api/v1/{route}", json={"name": "bob", **field})
        assert refused.status_code == 422 and "typed at the terminal" in refused.text


def test_a_rehearsal_reaches_code_that_runs_only_with_a_stake(tmp_path):
    script = script_file(tmp_path, {1: "Supply(usd=10)", 5: "1 / (not view.lent) and None"})
    plan = make_plan({"strategy": script, **SPAN})
    with pytest.raises(BadInput, match="ZeroDivisionError"):
        rehearsal.play(plan.charter, plan.candles)
