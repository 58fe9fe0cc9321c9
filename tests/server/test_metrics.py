import json
import re
import shutil
import subprocess
import time
from collections import defaultdict

import pytest
import yaml
from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import event, insert, update

from golem.assembly.runner import Runner
from golem.control import inspection
from golem.control.home import open_database
from golem.core.payloads import Step
from golem.server.watching import readings
from golem.server.watching.metrics import Fleet
from golem.store import lineages, records, tables
from tests import counselled
from tests.models import ModelServer
from tests.servers import Served
from tests.stored import ROOT, Live, Stored, plan_of, rows_of, settings_for

PROMETHEUS, GRAFANA = ROOT / "infra" / "prometheus", ROOT / "infra" / "grafana"
RULES = [rule for group in yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"] for rule in group["rules"]]
BOARD = json.loads((GRAFANA / "boards" / "golem.json").read_text())
TARGETS = [target for panel in BOARD["panels"] for target in panel.get("targets", ())]
PROMISED = """
    ticks_total{tier} inference_requests_total{model,status} inference_tokens_total{direction} inference_cost_usdc_total
    trades_total{outcome} transactions_total{state} policy_blocks_total{rule} clade_entries_total{direction}
    dream_cycles_total vitality survival_pressure projected_life_hours phase{phase} nav_usdc
    credit_balance_micro_usdc{partition} cache_hit_rate grimoire_entries{type} grimoire_avg_confidence{type}
    grimoire_disk_bytes clade_peers_connected styx_outbox_entries last_tick_timestamp_seconds
    tick_duration_seconds_bucket{phase,le}
"""
needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="Prometheus's promtool is not on PATH")


class Scrape:
    def __init__(self, families):
        self.samples = [sample for family in families for sample in family.samples]
        self.labels = defaultdict(lambda: defaultdict(set))  # by metric, each label's values
        for sample in self.samples:
            for label, value in sample.labels.items():
                self.labels[sample.name][label].add(value)

    def __call__(self, name, golem_id="alice-g0", **labels):
        """The sum of the matching series, or None if there is none."""
        wanted = (labels | ({"golem_id": golem_id} if golem_id else {})).items()
        found = [each.value for each in self.samples if each.name == f"golem_{name}" and wanted <= each.labels.items()]
        return sum(found) if found else None


def populate(database):
    """alice replays, asks a model and meets a limit. bob is live. Returns alice's model server."""
    with ModelServer(counselled.sensible, counselled.CHEAP) as model:
        alice = Stored(database, plan_of(llm=True, credit=20, to="2023-01-09", limits={"max_trade_usd": 200}))
        runner, step = Runner(database, model=model.config()), Step.READ_INBOX
        while alice.state.heartbeat.tick < 30:
            step = runner.run("alice-g0", step, stop=lambda: True).next_step
    Live(database, "bob").hold()
    return model


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    settings = settings_for(tmp_path_factory.mktemp("metrics"))
    database = open_database(settings)
    model = populate(database)
    with Served(settings, database) as served:
        yield served, model
    database.close()


@pytest.fixture(scope="module")
def scrape(fleet):
    return Scrape(text_string_to_metric_families(fleet[0].operator.get("/metrics").text))


def test_only_the_operator_may_scrape(fleet):
    served, _ = fleet
    clients = served.anyone, served.reader, served.owner, served.operator
    assert [client.get("/metrics").status_code for client in clients] == [401, 403, 403, 200]


def test_every_promised_metric_is_served_with_its_labels(scrape):
    for name, labels in re.findall(r"(\w+)(?:\{(.*?)\})?", PROMISED):
        assert set(scrape.labels[f"golem_{name}"]) == {"golem_id", *filter(None, labels.split(","))}, name


def test_the_values_agree_with_the_snapshot_the_records_and_the_models_server(fleet, scrape):
    served, model = fleet
    database = served.site.database
    snapshot, trades = inspection.status(database, "alice").snapshot, inspection.trades(database, "alice")
    filled = rows_of(database, tables.orders, tables.orders.c.lineage == "alice", tables.orders.c.status == "filled")
    with database.read() as connection:
        cuts = records.events(connection, "alice-g0", ["permit.blocked"])
    assert scrape("ticks_total") == snapshot.tick == scrape("tick_duration_seconds_bucket", le="+Inf")
    assert scrape("inference_requests_total", model="loopback") == len(model.requests) > 0
    assert scrape("real_cost_usdc_total") == model.bill_micros / 1e6
    tokens_in, tokens_out = (scrape("inference_tokens_total", direction=way) for way in ("in", "out"))
    assert tokens_in * counselled.CHEAP[0] + tokens_out * counselled.CHEAP[1] == model.bill_micros
    assert scrape("trades_total") == len(trades) > 0
    assert scrape("trades_total", outcome="win") == sum(trade.pnl_micros > 0 for trade in trades)
    assert scrape("transactions_total", state="filled") == len(filled)
    assert scrape("policy_blocks_total") == len(cuts) > 0
    assert scrape("credit_balance_micro_usdc") / 1e6 == snapshot.economic.balance_usdc
    assert scrape("phase") == scrape("phase", phase=snapshot.vitality.phase) == 1
    assert scrape("vitality") == snapshot.vitality.composite
    assert scrape("projected_life_hours") == snapshot.vitality.projected_life_hours
    assert scrape("cache_hit_rate") == snapshot.cognition.decision_cache.hit_rate
    assert scrape("grimoire_entries", type="warning") == snapshot.memory.warning_count
    assert scrape("grimoire_disk_bytes") == snapshot.memory.grimoire_disk_bytes > 0
    assert scrape("nav_usdc") == pytest.approx(inspection.result(database, "alice").final_equity)


def test_a_replays_last_tick_is_by_the_wall_clock_and_a_live_ones_by_its_market(fleet, scrape):
    with fleet[0].site.database.read() as connection:
        founded_at, bob = lineages.find(connection, "alice").founded_at, lineages.golem(connection, "bob-g0").state
    assert scrape("market_timestamp_seconds") < founded_at < scrape("last_tick_timestamp_seconds") < time.time()
    assert scrape("last_tick_timestamp_seconds", "bob-g0") == bob.heartbeat.last_tick_s


def test_the_rules_and_the_board_use_only_metrics_labels_and_values_that_are_served(scrape):
    queries = [(rule["expr"], rule["annotations"]["summary"]) for rule in RULES]
    queries += [(target["expr"], target["legendFormat"]) for target in TARGETS]
    for query, words in queries:
        known = {"instance"}
        for name, matchers in re.findall(r"\b(golem_(?!id\b)\w+)(?:\{(.*?)\})?", query):
            served = scrape.labels.get(name)
            assert served, name
            known |= set(served)
            for label, sign, value in re.findall(r'(\w+)(=~|!=|=)"(.*?)"', matchers):
                assert label in served and (sign == "=~" or value in served[label]), query
        grouped = re.findall(r"\w+", " ".join(re.findall(r"\b(?:by|on|group_left) \((.*?)\)", query)))
        assert {*grouped, *re.findall(r"\{\{ ?(?:\$labels\.)?(\w+)", words)} <= known, query
    name, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", BOARD["templating"]["list"][1]["query"]).groups()
    assert scrape.labels[name][label] == {"alice-g0", "bob-g0"}


def test_the_manual_names_every_metric_and_rule(scrape):
    manual = (ROOT / "docs" / "monitoring.md").read_text()
    names = {re.sub("^golem_|_(bucket|count|sum)$", "", sample.name) for sample in scrape.samples}
    assert not [name for name in (*names, *(rule["alert"] for rule in RULES)) if not re.search(f"`{name}[`{{]", manual)]


def test_the_dead_drop_out_and_a_damaged_golem_fails_no_other(database):
    alice, bob = Live(database).start(), Live(database, "bob").start()
    Live(database, "carol")
    letter = {"lineage": "carol", "number": 1, "golem_id": "carol-g0", "kind": "entry", "body": "{}", "posted_at": 0}
    collector = Fleet(database)
    assert Scrape(collector.collect())("population", None, lifecycle="active") == 2
    alice.post("kill")
    alice.run_to_end()
    with database.write() as connection:
        connection.execute(update(tables.golems).where(tables.golems.c.id == bob.lineage.newest_id), {"state": "{"})
        connection.execute(insert(tables.outbox), letter)
        lineages.note_trouble(connection, "carol-g0", "the disk is full")
    scrape = Scrape(collector.collect())
    assert not [sample for sample in scrape.samples if "alice-g0" in sample.labels.values()]
    assert scrape("population", None, lifecycle="dead") == 1
    assert (scrape("unreadable", "bob-g0"), scrape("vitality", "bob-g0")) == (1, None)
    assert [scrape(name, "carol-g0") for name in ("unreadable", "styx_outbox_entries", "step_failing")] == [0, 1, 1]


def test_a_scrape_reads_few_grimoires_and_each_in_its_turn(tmp_path, monkeypatch):
    monkeypatch.setattr(readings, "GRIMOIRES_A_SCRAPE", 1)
    database = open_database(settings_for(tmp_path))
    golems = [Live(database, name) for name in ("alice", "bob", "carol")]
    with database.write() as connection:
        connection.execute(
            insert(tables.memories), {"golem_id": "alice-g0", "shelf": "entries", "number": 1, "body": "{"}
        )
    collector, read = Fleet(database), []

    def scrape_after_a_step():
        golems[1].step()
        read.clear()
        return Scrape(collector.collect())

    @event.listens_for(database.engine, "before_cursor_execute")
    def note(connection, cursor, statement, parameters, *_):
        read.extend(parameters[:1] if "memories" in statement else ())

    turns = [(scrape_after_a_step(), *set(read)) for _ in range(6)]
    assert [golem_id for _, golem_id in turns] == ["alice-g0", "bob-g0", "carol-g0", "alice-g0", "bob-g0", "alice-g0"]
    assert all(scrape("unreadable") == 1 and scrape("vitality", "carol-g0") for scrape, _ in turns)
    assert [scrape("grimoire_disk_bytes", "carol-g0") for scrape, _ in turns] == [None, None, 0, 0, 0, 0]
    database.close()


def test_every_rule_has_a_case_in_which_it_fires():
    cases = (PROMETHEUS / "alerts.test.yml").read_text()
    assert set(re.findall(r'alertname="(\w+)"', cases)) == {rule["alert"] for rule in RULES}


@needs_promtool
def test_promtool_accepts_the_config_the_rules_their_cases_and_the_boards_queries(tmp_path):
    folder = shutil.copytree(PROMETHEUS, tmp_path / "prometheus")
    (folder / "golem.token").write_text("any")
    queries = (target["expr"].replace("$__rate_interval", "1m") for target in TARGETS)
    records = [{"record": f"panel{number}", "expr": query} for number, query in enumerate(queries)]
    (folder / "board.yml").write_text(yaml.dump({"groups": [{"name": "board", "rules": records}]}))
    for words in ("check config prometheus.yml", "test rules alerts.test.yml", "check rules board.yml"):
        ran = subprocess.run(["promtool", *words.split()], cwd=folder, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr


@pytest.mark.slow
def test_two_hundred_golems_take_as_few_queries_as_ten(tmp_path):
    """With -s it prints what a scrape costs."""
    database = open_database(settings_for(tmp_path))
    populate(database)
    alice = rows_of(database, tables.golems)[0]
    mind = rows_of(database, tables.memories, tables.memories.c.golem_id == alice.id)
    with database.write() as connection:
        for twin in (f"twin{number}-g0" for number in range(198)):
            connection.execute(insert(tables.golems), alice._asdict() | {"id": twin})
            connection.execute(insert(tables.memories), [row._asdict() | {"golem_id": twin} for row in mind])
    collector, queries = Fleet(database), []
    event.listen(database.engine, "before_cursor_execute", lambda *query: queries.append(query))
    started_s = time.process_time()
    lines = generate_latest(collector).splitlines()
    print(f"{len(lines):,} lines in {time.process_time() - started_s:.2f} CPU seconds")
    assert sum(line.startswith(b"golem_vitality{") for line in lines) == 200
    assert len(queries) <= 4 + 2 * readings.GRIMOIRES_A_SCRAPE
    database.close()
