import json
from contextlib import closing
from types import SimpleNamespace

import pytest
from sqlalchemy import func, update

from golem.assembly.files.genome_file import read_genome
from golem.assembly.planning import make_plan
from golem.control.births import founding
from golem.control.home import open_database
from golem.control.views import genealogy
from golem.core.errors import BadInput
from golem.core.mind.rules import Clause
from golem.lab.backtest import backtest
from golem.store import tables
from tests.assembly.test_genome_file import LATER, RECORDED, SETTINGS, forged, gene
from tests.core.mind.rigs import staged, veto
from tests.minds import minds_in, stored_minds
from tests.stored import Stored, golem_command, settings_for

SHORT = LATER | {"name": "alice", "to": "2025-01-01T05:00:00Z"}
FLAGS = ("--market", "synthetic:night", "--set", "fast=3", "--set", "slow=8", "--to", "2024-01-01T05:00:00Z")


@pytest.fixture
def golem(capsys, tmp_path):
    def run(*words, code=0):
        ended, said = golem_command(capsys, settings_for(tmp_path), *words)
        assert (ended or 0) == code, said
        return said

    return run


@pytest.fixture
def own_database(tmp_path):
    with closing(open_database(settings_for(tmp_path))) as database:
        yield database


def test_a_seeded_lineage_needs_no_file_once_founded_and_ends_as_its_backtest_does(database, tmp_path):
    path = forged(tmp_path, entries=[gene(value=number / 10) for number in range(70)])
    plan = make_plan(SHORT | {"genome": path, "credit": 0.35}, SETTINGS)
    stored = Stored(database, plan)
    path.unlink()
    stored.finish()
    assert len(stored.result.generations) > 1
    assert stored_minds(database) == minds_in(lived := backtest(plan))
    assert genealogy.genome(database, "alice-g0") == lived.journals[0].genome
    assert stored.problems == []
    again = founding.again(database, stored.lineage, None).lineage
    assert len(genealogy.genome(database, again.name).entries) == 70


def test_a_backtest_saves_a_genome_that_another_starts_from_and_is_warned_of(golem, tmp_path):
    saved, page = tmp_path / "saved.json", tmp_path / "report.html"
    said = golem("backtest", *FLAGS, "--genome", RECORDED, "--save-genome", saved, "--report", page)
    assert "Look-ahead" in said and "Look-ahead" in page.read_text()
    (manifest := tmp_path / "golem.toml").write_text('genome = "saved.json"')
    result = json.loads(golem("backtest", *FLAGS, "--manifest", manifest, "--json"))
    assert result["generations"][0]["inherited"] == len(read_genome(saved).entries) > 10
    assert result["warnings"][0].startswith("Look-ahead")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("backtest", "--genome", RECORDED, "--save-genome", RECORDED), "one of this run's inputs"),
        (("backtest", "--genome", RECORDED, "--plain"), "a genome would do nothing"),
        (("backtest", "--save-genome", "unwritten.json", "--no-learning"), "no genome to save"),
        (("backtest", "--genome", "absent.json"), "Cannot read absent.json"),
        (("backtest", "--set", "predecessor_id=nobody-g0"), "no Golem named"),
        (("tune", "--genome", RECORDED), "Drop --genome"),
    ],
)
def test_a_genome_that_cannot_be_used_is_bad_input(golem, words, cause):
    assert cause in golem(*words, *FLAGS, code=2)


def test_the_living_are_exported_and_only_the_dead_are_predecessors(golem, own_database, tmp_path):
    stored = Stored(own_database, make_plan(SHORT | {"genome": RECORDED}, SETTINGS))
    stored.run_until(lambda stored: stored.state.heartbeat.tick > 1)
    golem("genome", "alice", "--out", out := tmp_path / "alice.json")
    assert (read_genome(out).golem_id, len(read_genome(out).entries)) == ("alice-g0", 15)
    heir = ("backtest", *FLAGS, "--set", "predecessor_id=alice-g0", "--dry-run")
    assert "alice-g0 is alive" in golem(*heir, code=2)
    stored.post("kill")
    stored.run_to_end()
    assert "15 entries from alice-g0" in golem(*heir)

    with own_database.write() as connection:
        body = func.replace(tables.documents.c.body, '"proved":false', '"proved":true')
        connection.execute(update(tables.documents).where(tables.documents.c.kind == "genome").values(body=body))
    assert stored.problems == ["the genome of alice-g0 does not match its checksum."]
    with pytest.raises(BadInput, match="does not match its checksum"):
        genealogy.bequest(own_database, "alice")


def test_the_family_tree_shows_what_was_kept_dropped_and_added(golem, own_database, tmp_path):
    note = gene(content="[red]Trust\x1b[2J me") | {"rule": None}
    path = forged(tmp_path, entries=[gene(value=50), gene(value=60), note])
    stored = Stored(own_database, make_plan(SHORT | {"genome": path}, SETTINGS))
    dropped, kept = sorted((each.rule for each in read_genome(path).entries if each.rule), key=lambda rule: rule.id)
    stored.run_until(lambda stored: stored.state.heartbeat.tick > 1)
    life = stored.load().life
    own = staged(SimpleNamespace(life=life), veto(Clause("weekday", "<", 3)))
    life.commit()
    stored.restart().post("forget", dropped.id)
    stored.run_to_end()
    (branch,) = json.loads(golem("lineage", "alice", "--json"))["tree"]
    assert (branch["parent"], branch["anti_copying"]["verdict"]) == ("ada-g0", "low_divergence")
    assert branch["dropped"] == [{"id": dropped.id, "content": dropped.sentence, "standing": "deleted"}]
    assert (branch["kept"][0]["id"], len(branch["kept"])) == (kept.id, 2)
    assert own.id in [trait["id"] for trait in branch["added"]]
    screen = golem("lineage", "alice")
    assert "alice-g0, from the genome of ada-g0" in screen and "[red]Trust [2J me" in screen
    assert f"{kept.sentence} [{kept.id}, staged: evidence 20" in golem("testament", "alice")
