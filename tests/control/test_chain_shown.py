"""What an owner and the public are shown of a lineage on a real anvil, and what it exports."""

import json
from contextlib import closing
from dataclasses import replace
from itertools import takewhile
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from golem.cli.output import show
from golem.cli.screens.result import result_screen
from golem.control import inspection
from golem.control.chat import reports
from golem.control.export.statement import statement
from golem.control.home import open_database
from golem.control.telemetry.milestones import Told, news
from golem.control.tokens import Role
from golem.control.upkeep.doctor import examine
from golem.control.views import charts, curves, decisions
from golem.core.chain.news import Standing
from golem.core.snapshot.outline import mode_of
from golem.core.visibility import Visibility
from golem.lab.report import report_html
from golem.lab.report.chart_data import chart_data
from golem.lab.report.curves import curves_of
from golem.lab.report.stored import stored_history
from golem.venues.chain import calls
from tests.browsers import Visit, chromium
from tests.chained import ETH, USDC, Chained, candle_file, script_file
from tests.control.test_export import rows_in, totals
from tests.servers import Served, data_of
from tests.stored import golem_command, settings_for

CLOSES = [2000, 2000, 2010, 2020, 2040, 2030, 2050, 2020, 2000, 1990, 2005, 2015, 2020, *[2030] * 5]
INTENTS = {1: "Supply(usd=300)", 2: "OpenRange(usd=400)", 5: "Buy(usd=100)"}


def founded(devnet, database, folder, custody, name, **more):
    fields = {"data": candle_file(folder, CLOSES), "strategy": script_file(folder, INTENTS), "capital": 1_000}
    return Chained(devnet, database, custody, name=name, **fields, **more)


def step_to(golem, tick, stood):
    while golem.state.heartbeat.tick < tick or golem.book.orders:
        assert golem.step()
        estate = golem.state.estate
        stood[estate.now_s] = estate.performance.growth


def undo_the_buy(golem):
    """A reorg takes its block away, and the Golem sends it again."""
    tx = golem.desk.sender.find(golem.entries("buy")[-1].order_id)
    node = golem.devnet.node
    node.ask("anvil_reorg", node.number("eth_blockNumber") - tx.landing.receipt.block + 1, [])
    golem.until(lambda: golem.entries("reorg") and not golem.book.orders)


@pytest.fixture(scope="module")
def home(_deployed_devnet, tmp_path_factory):
    """`real` is alive in its owner's account, on a devnet that is taken for real money. `play` has lived and died."""
    devnet, folder = _deployed_devnet, tmp_path_factory.mktemp("shown")
    devnet.reset()
    with closing(open_database(settings := settings_for(folder))) as database:
        play = founded(devnet, database, folder, "embedded", "play").to_end()
        real = founded(devnet, database, folder, "delegation", "real", network=replace(devnet.network, real_money=True))
        stood, contracts, owner = {}, devnet.contracts, real.owner.address
        step_to(real, 6, stood)
        undo_the_buy(real)
        step_to(real, 9, stood)
        real.as_owner.send("out", "move coins out", calls.transfer(contracts.weth, play.owner.address, ETH // 50))
        while not real.entries("withdrawal"):
            real.restart()  # a new worker looks at the account at once
            assert real.step()
        step_to(real, real.state.heartbeat.tick + 2, stood)
        held = {
            name: devnet.balance(token, owner) for name, token in (("USDC", contracts.usdc), ("WETH", contracts.weth))
        }
        held["ETH"] = devnet.balance(None, real.desk.key)
        sent = {tx.landing.receipt.tx_hash for tx in real.desk.history() if tx.landing}
        with Served(settings, database) as served:
            yield SimpleNamespace(
                settings=settings,
                database=database,
                served=served,
                real=real,
                play=play,
                stood=stood,
                held=held,
                sent=sent,
            )


def test_status_says_whose_money_it_is_where_it_is_and_what_is_left_for_gas(home, capsys):
    said = golem_command(capsys, home.settings, "status", "real")[1]
    shown = json.loads(golem_command(capsys, home.settings, "status", "real", "--json")[1])
    who, money, owner = shown["identity"], shown["performance"], home.real.owner.address
    assert "REAL MONEY" in said.splitlines()[0] and "paper" not in said and "in the tank" in said
    assert (who["mode"], who["custody"], who["chain_id"]) == ("live", "delegation", 31337)
    assert (who["wallet_address"], who["owner_address"], who["erc8004_id"]) == (owner, owner, 1)
    assert shown["economic"]["gas"]["tank_eth"] == home.held["ETH"] / ETH
    assert shown["vitality"]["economic_detail"]["burn_rate"]["gas_per_hour"] > 0
    assert shown["cognition"]["regime"]["block_number"] == home.real.state.estate.chain.block > 0
    assert money["aside"]["USDC"] == pytest.approx(49_000)
    protocols = {held["position_type"]: held["protocol"] for held in money["positions"]}
    assert protocols == {"spot": "anvil", "lending": "aave-v3", "liquidity": "uniswap-v3"}


def test_a_devnets_money_and_gas_are_never_called_real(home, capsys):
    show(*result_screen(inspection.result(home.database, "play"), None, home.play.lineage.charter))
    screens = [capsys.readouterr().out, reports.status(home.database, "play", Visibility.OWNER)]
    screens += [golem_command(capsys, home.settings, command, "play")[1] for command in ("status", "testament")]
    screens.append(report_html(stored_history(home.database, "play")))
    assert all("play money on anvil" in screen and "REAL MONEY" not in screen for screen in screens)
    assert all("$0.00 of it real and " in screen and "play gas" in screen for screen in screens[2:4])
    listed = golem_command(capsys, home.settings, "list")[1].splitlines()[1:]
    assert [line.split()[-2] for line in listed] == ["play,", "REAL,"]


def test_the_dashboard_marks_real_money_and_shows_each_stake_and_the_wallet(home):
    with chromium() as browser, Visit(browser, home.served.url) as visit:
        visit.open(f"token={home.served.secrets[Role.READ]}")
        expect(visit.page.get_by_text("Play money on anvil")).to_be_visible()
        visit.open("/golem/real")
        expect(visit.region("Wallet")).to_contain_text(home.real.owner.address)
        for words in ("Lent", "Price is inside", "impermanent loss"):
            expect(visit.region("Holding")).to_contain_text(words)
        text = visit.page.locator("#app").inner_text()
        assert "REAL MONEY on anvil" in text and "paper" not in text.lower()
        visit.assert_well_behaved()


def test_only_real_money_is_ranked_as_live(home):
    def ranked(mode):
        board = data_of(
            home.served.anyone.get("/v1/leaderboard", params={"metric": "tvl", "period": "all", "mode": mode})
        )
        return [row["name"] for row in board["items"]]

    assert [ranked(mode) for mode in ("live", "devnet", "paper", "replay")] == [["real"], ["play"], [], []]
    charter = home.play.lineage.charter
    testnet = replace(charter.chain, network=replace(charter.chain.network, genesis=None))
    assert mode_of(replace(charter, chain=testnet)) == "testnet"


@pytest.mark.parametrize("name", ["real", "play"])
def test_the_public_gets_no_address_hash_or_registry_id(home, name):
    routes = ("agents?status=all", f"agents/{name}", "vaults", f"vaults/anvil:{name}", f"vaults/anvil:{name}/nav")
    told = [data_of(home.served.anyone.get(f"/v1/{route}")) for route in routes]
    text = json.dumps(told) + reports.status(home.database, name, Visibility.PUBLIC)
    assert [word for word in ("0x", "erc8004_id", "custody", "aside", "tank") if word in text] == []
    assert home.served.anyone.get(f"/v1/vaults/{getattr(home, name).state.estate.wallet}").status_code == 404


def test_the_export_adds_up_to_the_chain_with_a_reorged_buy_once_and_each_hash(home):
    rows = rows_in(statement(home.database, "real", 2023, paper=False).csv)
    assert totals(rows) == home.held | {"USDC": home.held["USDC"] - 49_000 * USDC}
    assert {row["TxHash"] for row in rows} - {""} == home.sent
    assert all(held >= 0 for count in range(len(rows)) for held in totals(rows[:count]).values())
    [buy] = [row for row in rows if row["Sent Amount"] == "100"]
    assert (len(home.real.entries("buy")), buy["Received Currency"], buy["Fee Currency"]) == (3, "WETH", "ETH")
    assert not any("model" in row["Description"] or "PAPER" in row["Description"] for row in rows)


def test_a_devnets_rows_are_exported_only_as_paper_and_end_with_the_sweep(home):
    assert rows_in(statement(home.database, "play", 2023, paper=False).csv) == []
    rows = rows_in(statement(home.database, "play", 2023, paper=True).csv)
    assert all(row["Description"].startswith("PAPER") for row in rows) and totals(rows).keys() <= {"ETH"}
    assert [row["TxHash"][:2] for row in rows if "Swept" in row["Description"]] == ["0x"]


def test_a_reorg_and_coins_that_the_owner_took_leave_no_step_in_the_curves(home):
    points = {point.time_s: point for point in curves.curve(home.database, "real")}
    drawn = curves_of(stored_history(home.database, "real"))
    reported = {bar.time_s: growth for bar, growth in zip(drawn.bars, drawn.growth, strict=True)}
    assert {time_s: points[time_s].growth for time_s in home.stood} == pytest.approx(home.stood, abs=3e-4)
    assert {time_s: reported[time_s] for time_s in home.stood} == pytest.approx(home.stood, abs=3e-4)
    before, now = list(points.values())[-2:]
    assert before.growth - before.net_growth == pytest.approx(now.growth - now.net_growth, rel=0.02)
    assert before.nav_usd - before.profit_usd == pytest.approx(now.nav_usd - now.profit_usd, abs=0.01)


def test_a_fill_that_a_reorg_undid_is_neither_drawn_nor_counted(home):
    last = home.real.entries("buy")[-1]
    assert [deal.order_id for deal in charts.chart(home.database, "real").fills].count(last.order_id) == 1
    history = stored_history(home.database, "real")
    assert len(chart_data(history, curves_of(history))["fills"]) == 2  # with the range's own
    [decided] = [each for each in decisions.decisions(home.database, "real", 20)[0] if each.order_id == last.order_id]
    assert decided.filled_size == last.fill.units / ETH


def test_transactions_are_a_topic_for_the_owner_and_gas_is_a_metric(home):
    with home.served.reader.stream("GET", "/api/v1/events?golem_id=real&topics=tx&after=0") as stream:
        lines = takewhile(lambda line: "reconnect.replay_end" not in line, stream.iter_lines())
        told = {line.removeprefix("event: ") for line in lines if line.startswith("event: ")}
    assert told == {"reconnect.replay_start", "tx.confirmed", "tx.reorged"}
    metrics = dict(line.rsplit(" ", 1) for line in home.served.operator.get("/metrics").text.splitlines())
    assert float(metrics['golem_gas_tank_eth{golem_id="real-g0"}']) == home.held["ETH"] / ETH
    assert float(metrics['golem_position_usdc{golem_id="real-g0",type="lending"}']) == pytest.approx(300, abs=0.1)


def test_real_money_cannot_be_added_over_http(home):
    refused = home.served.owner.post("/api/v1/deposit?golem_id=real", json={"amount_usdc": 5})
    assert refused.status_code == 422 and "golem deposit" in refused.text


def test_what_bars_it_and_what_lapses_soon_are_warnings(home):
    status = inspection.status(home.database, "real")
    status.golem.state.estate.chain.standing = Standing(barred="the oracle is stale", warning="it lapses in 3 days")
    warnings = inspection.outline_of(status.lineage, status.golem).snapshot.performance.warnings
    assert warnings == ["It opens nothing for now: the oracle is stale.", "Soon it cannot trade: it lapses in 3 days."]


def test_doctor_names_the_secrets_that_a_living_lineage_lacks(home):
    def finding(**secrets):
        settings = settings_for(home.settings.home.parent, api="off", **secrets)
        return next(each for each in examine(settings) if each.check == "chain")

    lacking, given = finding(rpc_url="http://127.0.0.1:1/secret"), finding(rpc_url="x", key_password="y")
    assert (lacking.level, given.level) == ("problem", "ok")
    assert lacking.detail.startswith("GOLEM_KEY_PASSWORD is not set") and " real." in lacking.detail
    assert "play" not in lacking.detail and "secret" not in lacking.detail


def test_telemetry_names_no_network_that_an_owner_named(home):
    lineage = home.play.lineage
    terms = replace(lineage.charter.chain, network=replace(lineage.charter.chain.network, chain_id=5, name="mine"))
    with home.database.read() as connection:
        found = news(
            connection, replace(lineage, charter=replace(lineage.charter, network="mine", chain=terms)), Told()
        )
    told = {each.event: each.properties for each in found}
    assert (told["golem_created"]["network"], told["golem_created"]["custody_mode"]) == ("other", "embedded")
    assert told["golem_first_trade"]["trade_type"] == "supply" and "mine" not in repr(told)
