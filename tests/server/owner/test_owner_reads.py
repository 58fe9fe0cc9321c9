"""What an owner reads over HTTP."""

import pytest
from sqlalchemy import update

from golem.assembly.planning import make_plan
from golem.control import inspection
from golem.control.home import open_database
from golem.control.views import charts
from golem.core.mind import admission, climbing
from golem.core.mind.dreams import urgency
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.ladder import Evidence, Status
from golem.core.mind.rules import VETO, Clause, Rule
from golem.core.payloads import Stage
from golem.store import tables
from tests.servers import Served, data_of
from tests.stored import Stored, golem_command, plan_of, rows_of, settings_for, undisturbed

HOUR_MS = 3_600_000
NEVER_BUY = Rule((Clause("hour_utc", "<", 24),), VETO)


@pytest.fixture(scope="module")
def elder(owners_server):
    """Two generations, both dead."""
    return Stored(owners_server.site.database, plan_of(name="elder")).finish()


def every_item(asker, path, **query):
    page = data_of(asker.get(path, **query))
    return page["items"] + (every_item(asker, path, **query | {"cursor": page["cursor"]}) if page["cursor"] else [])


def test_the_fleet_puts_the_living_first_and_agrees_with_a_backtest(elder, born, about):
    young, asker = born()
    young.hold()
    rows = {row["name"]: row for row in every_item(asker, "golems", limit=3)}
    assert list(rows).index(young.name) < list(rows).index("elder")
    old, new, tested = rows["elder"], rows[young.name], undisturbed()
    assert (old["golem_id"], old["cause_words"], old["progress"]) == ("elder-g1", "the candles ran out", 1)
    assert (old["nav_usdc"], old["buy_and_hold_pct"]) == (tested.final_equity, tested.buy_and_hold_pct)
    assert old["net_return_pct"] == pytest.approx(tested.net_return_pct)
    assert (old["sparkline"][0], old["sparkline"][-1]) == (0, round(tested.net_return_pct, 3))
    assert (new["lifecycle"], new["worker_running"], new["positions"][0]["asset"]) == ("active", False, "SYN")
    assert "The stack is down" in new["alarms"][-1]
    assert data_of(about("elder").get("performance"))["digest"] == tested.digest


def test_a_damaged_lineage_hides_no_other_and_can_still_be_killed(tmp_path, capsys):
    settings = settings_for(tmp_path)
    database = open_database(settings)
    for name in ("sound", "torn", "blank"):
        Stored(database, make_plan({"name": name, "to": "2024-01-02"}))
    with database.write() as connection:
        connection.execute(update(tables.golems).where(tables.golems.c.id == "torn-g0"), {"state": '{"identity'})
        connection.execute(update(tables.lineages).where(tables.lineages.c.name == "blank"), {"charter": "{}"})
    with Served(settings, database) as served:
        rows = data_of(served.reader.get("/api/v1/golems"))["items"]
        assert [row["lifecycle"] for row in rows] == ["unreadable", "unreadable", "provisioning"]
        assert "The records of torn cannot be read" in rows[1]["trouble"]
        for method, path in (("GET", "state"), ("GET", "chart"), ("GET", "grimoire"), ("POST", "pause")):
            refused = served.owner.request(method, f"/api/v1/{path}?golem_id=torn")
            assert (refused.status_code, "The records of torn cannot be read" in refused.text) == (409, True)
        (failing,) = data_of(served.operator.get("/internal/crashes"))["failing_steps"]
        assert (failing["golem_id"], "cannot be read" in failing["trouble"]) == ("torn-g0", True)
        assert served.anyone.get("/health/startup").status_code == 503  # none that can be read has ticked
        for name in ("torn", "blank"):
            for path in ("", "/performance", "/reputation", "-g0"):
                refused = served.anyone.get(f"/v1/agents/{name}{path}")
                assert (refused.status_code, refused.json()["error"]["message"]) == (409, "Its records cannot be read.")
            data_of(served.owner.post(f"/api/v1/kill?golem_id={name}", json={"request_id": "k"}), 202)
            assert data_of(served.reader.get(f"/api/v1/commands/k?golem_id={name}"))["status"] == "queued"
        assert served.anyone.get("/v1/agents/blank/events").status_code == 409
    assert {row.name for row in rows_of(database, tables.lineages) if row.killed} == {"torn", "blank"}
    code, printed = golem_command(capsys, settings, "list")
    assert (code or 0, printed.count("cannot be read"), "sma-cross" in printed) == (0, 2, True)
    code, printed = golem_command(capsys, settings, "kill", "--all")
    assert (code, printed.count("The kill is recorded"), printed.count("cannot be read")) == (3, 3, 2)


def test_a_bug_is_not_blamed_on_the_records(born, monkeypatch):
    monkeypatch.setattr(charts, "chart", lambda *_: int("a bug"))
    assert born()[1].get("chart").status_code == 500


def test_status_state_and_positions_tell_of_the_same_moment(owners_server, born):
    golem, asker = born()
    golem.post("top_up", 1)
    state = golem.hold().state
    status, (held,) = data_of(asker.get("status")), data_of(asker.get("positions"))["items"]
    assert (status["tick_count"], status["extension_count"], status["may_command"]) == (state.heartbeat.tick, 1, True)
    assert (status["workflow_id"], status["run_id"]) == (f"golem/{golem.name}-g0", None)  # there is no Temporal
    assert data_of(asker.get("state"))["seq"] == state.seq
    (position,) = state.estate.book.open_positions
    worth, cost = position.units / 1e18 * state.estate.price, position.lots[0].cost_micros / 1e6
    assert held["total_value_usd"] == pytest.approx(worth)
    assert held["pnl_percent"] == pytest.approx(100 * (worth / cost - 1), abs=1e-4)
    assert held["opened_at"] == position.lots[0].time_s * 1000
    assert not data_of(owners_server.reader.get("/api/v1/status", params={"golem_id": golem.name}))["may_command"]
    assert asker.get("testament").status_code == 404
    assert data_of(asker.get("clade"))["joined"] is False


def test_a_replays_chart_never_shows_a_candle_that_has_not_closed(born):
    golem, asker = born()
    assert data_of(asker.get("chart"))["candles"]["time"] == []
    now_s = golem.hold().state.estate.now_s
    closed = [candle for candle in plan_of().candles if candle.time_s + 3_600 <= now_s]
    for query in ({}, {"candles": 1_000}, {"since": 0}):
        chart = data_of(asker.get("chart", **query))
        assert chart["candles"]["close"] == [candle.close for candle in closed]
        assert chart["equity"]["time"][-1] == now_s * 1000
    assert data_of(asker.get("chart", since=(now_s + 7_200) * 1000))["candles"]["time"] == []
    assert [(fill["order_id"], fill["reason"]) for fill in chart["fills"]] == [(f"{golem.name}-g0/1", "signal")]


def test_a_thinned_chart_keeps_the_extremes_the_deaths_and_the_end(elder, about, monkeypatch):
    monkeypatch.setattr(charts, "FILLS", 4)
    chart, candles = data_of(about("elder").get("chart", points=10)), plan_of().candles
    bars, equity = chart["candles"], chart["equity"]
    assert (len(bars["time"]), chart["bar_seconds"], len(equity["time"])) == (8, 6 * 3_600, 9)
    assert bars["high"] == [max(candle.high for candle in candles[at : at + 6]) for at in range(0, 48, 6)]
    assert (bars["open"][1], bars["close"][1]) == (candles[6].open, candles[11].close)
    assert equity["nav_usdc"][-1] == undisturbed().final_equity
    assert [death["cause"] for death in chart["deaths"]] == ["credit_exhaustion", "data_ended"]
    assert (len(chart["fills"]), chart["more_fills"]) == (4, True)

    newest = data_of(about("elder").get("chart", candles=5))
    assert newest["candles"]["time"] == [candle.time_s * 1000 for candle in candles[-5:]]
    assert min(fill["time"] for fill in newest["fills"]) >= newest["candles"]["time"][0]
    founder = data_of(about("elder-g0").get("chart"))
    assert founder["candles"]["time"][-1] + HOUR_MS == founder["deaths"][-1]["time"] == chart["deaths"][0]["time"]


def test_logs_page_back_through_every_generation_once(elder, about):
    asker = about("elder")
    lines = every_item(asker, "logs", detail="all", limit=37)
    stored = inspection.EventReader(elder.database, "elder", inspection.owners_event_types(routine=True)).read()
    assert [(line["golem_id"], line["sequence"]) for line in lines[::-1]] == [(i, each.sequence) for i, each in stored]
    assert 0 < len(every_item(asker, "logs", limit=30)) < len(lines)
    chosen = every_item(asker, "logs", types="death.completed, action", limit=100)
    assert {line["type"] for line in chosen} >= {"death.completed", "action.start", "action.end"}
    assert {line["type"].partition(".")[0] for line in chosen} == {"death", "action"}
    assert "Did you mean performance.trade" in asker.get("logs", types="performance.trad").text
    assert asker.get("logs", types="mortality.stochastic_check").status_code == 422  # the operator's


def test_trades_and_decisions_say_why_on_every_page(elder, about):
    asker = about("elder")
    trades, decisions = every_item(asker, "trades", limit=5), every_item(asker, "decisions", limit=4)
    assert (len(trades), len(decisions)) == (undisturbed().trades, undisturbed().buys + undisturbed().sells)
    assert (trades[0]["exit_reason"], trades[0]["entry_reason"]) == ("settlement: data ended", "signal")
    sold = {each["order_id"]: each["endings"][0]["pnl_usd"] for each in decisions if each["side"] == "buy"}
    assert sold == {trade["entry_order_id"]: trade["pnl_usd"] for trade in trades}
    assert data_of(asker.get("decisions", order_id="elder-g0/1"))["items"] == decisions[-1:]


def test_the_family_tree_leads_to_each_testament(elder, about):
    tree = every_item(about("elder"), "lineage", limit=1)
    assert [(each["life"]["id"], each["inheritance"]["parent"], each["has_testament"]) for each in tree] == [
        ("elder-g1", "elder-g0", True),
        ("elder-g0", None, True),
    ]
    assert data_of(about("elder-g0").get("testament"))["cause"] == "credit_exhaustion"
    assert data_of(about("elder").get("testament"))["golem_id"] == "elder-g1"
    assert data_of(about("elder").get("replicants"))["replicants"] == []


def test_a_rule_is_found_approved_seen_to_veto_and_forgotten(born):
    golem, asker = born(learning="advise", immortal=True, credit=10)
    life = golem.start().load().life
    proposal = Proposal(NEVER_BUY, Source.MODEL, content="<b>Mondays</b> are 100% bad")
    entry = admission.new_entry(life, proposal, NEVER_BUY.id, Status.STAGED)
    climbing.put_on_trial(life, entry, Evidence())
    while entry.status is not Status.PROMOTED:
        climbing.settle_trial(life, entry, 1.0, 1.0, acted=False)
    life.commit()

    (known,) = data_of(asker.get("grimoire", q="100% MONDAYS", type=entry.type.value, domain=entry.domain))["items"]
    assert (known["standing"], known["note"], known["evidence"]["e"] >= 400) == ("advice", proposal.content, True)
    for other in ({"q": "mondays tuesdays"}, {"q": "_"}, {"domain": "elsewhere"}, {"type": "causal_link"}):
        assert data_of(asker.get("grimoire", **other))["total"] == 0
    assert data_of(asker.get("decisions"))["total"] == 0
    assert asker.send("approve", entry_id="r-nothing").status_code == 422
    data_of(asker.send("approve", entry_id=known["id"]), 202)
    golem.run_until(lambda _: golem.state.heartbeat.tick >= 4)
    assert data_of(asker.get("decisions"))["items"][0]["outcome"] == "vetoed"
    assert [rule["standing"] for rule in data_of(asker.get("playbook"))["active_rules"]] == ["acted"]
    for verdict, standings in (("disable", ["disabled"]), ("forget", [])):
        data_of(asker.send(verdict, entry_id=known["id"]), 202)
        golem.step()
        assert [each["standing"] for each in data_of(asker.get("grimoire", q=known["id"]))["items"]] == standings


def test_a_dream_that_the_owner_cuts_short_is_in_the_journal(born, monkeypatch):
    monkeypatch.setattr(urgency, "LEAST_EPISODES", 1)
    golem, asker = born(pace=0.5, credit=10)
    golem.run_until(lambda _: golem.state.mind.counts.get("episodes"))
    assert asker.send("wake").json()["error"]["code"] == "INVALID_STATE"
    data_of(asker.send("dream"), 202)
    golem.run_until(lambda _: golem.state.stage is Stage.DREAMING).step()
    data_of(asker.send("wake"), 202)
    golem.step()
    assert [dream["state"] for dream in data_of(asker.get("dreams"))["items"]] == ["interrupted"]
