import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from subprocess import run
from sys import executable

import pytest

from golem.control.home import open_database
from golem.control.views.recall import similar
from golem.core.calendar import DAY_S
from golem.core.mind import admission, climbing
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.episodes import remember
from golem.core.mind.features import PLACES, REGISTRY, named
from golem.core.mind.ladder import Evidence, Status
from golem.core.mind.rules import VETO, Clause, rule_of
from golem.store import embeddings, tables
from golem.store.text_model import FILES, TextModel, TextModelUnavailable, open_text_model
from tests.stored import Stored, golem_command, plan_of, rows_of, settings_for

NIGHT = rule_of([Clause("hour_utc", "<", 5)], VETO)
REFUTED = rule_of([Clause("weekday", "==", 6)], VETO)
NOTES = {
    "n-fees": "Commissions eat most of the gain on small orders.",
    "n-crash": "Prices collapse suddenly after a long rally.",
    "n-markup": "[red]Patience[/red] pays.\x1b[2J",
}


class Planted:
    """A stored Golem that holds only what a test put in its Grimoire."""

    def __init__(self, tmp_path, capsys):
        self.settings, self.capsys = settings_for(tmp_path), capsys
        self.database = open_database(self.settings)
        stored = Stored(self.database, plan_of()).start()
        self.life = life = stored.load().life
        self.now_s = life.state.estate.now_s
        self.cited = self.episode("Signal to buy $100.00: a breakout.", net_pnl=-4.0)
        for rule in (NIGHT, REFUTED):
            entry = admission.new_entry(
                life, Proposal(rule, Source.MINER, episode_ids=(self.cited.number,)), rule.id, Status.STAGED
            )
            climbing.put_on_trial(life, entry, Evidence(log_e=2.0, trials=12))
            entry.confirmed_s = self.now_s - 30 * DAY_S
        climbing.retire(life, entry, Status.REFUTED)
        for entry_id, words in NOTES.items():
            admission.note(life, Proposal(None, Source.MODEL, content=words), entry_id)
        life.commit()

    def episode(self, text, **fields):
        episode = remember(self.life, "observation", text)
        for name, value in fields.items():
            setattr(episode, name, value)
        return episode

    def run(self, *words):
        return golem_command(self.capsys, self.settings, "grimoire", "alice", *words)

    def json(self, *words):
        code, printed = self.run(*words, "--json")
        assert code == 0, printed
        return json.loads(printed)

    def ids(self, *words):
        return [row["id"] for row in self.json(*words)]


@pytest.fixture
def alice(tmp_path, capsys):
    planted = Planted(tmp_path, capsys)
    yield planted
    planted.database.close()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    try:
        return open_text_model(settings_for(tmp_path_factory.mktemp("model")).cache, None, print)
    except TextModelUnavailable as failure:
        assert not os.environ.get("CI"), failure
        pytest.skip(str(failure))


def test_a_rule_is_listed_with_its_confidence_halved_after_a_half_life(alice):
    row = alice.json()[0]
    assert (row["id"], row["type"], row["status"], row["trials"]) == (NIGHT.id, "warning", "staged", 12)
    assert (row["confidence"], row["e"]) == (pytest.approx(0.15), pytest.approx(7.389, abs=0.001))
    line = next(line for line in alice.run()[1].splitlines() if NIGHT.id in line)
    assert line.split()[:7] == [NIGHT.id, "warning", "staged", "0.15", "7.39", "12", "self"]


def test_filters_choose_among_entries(alice):
    assert set(alice.ids()) == {NIGHT.id, *NOTES}
    assert alice.ids("--all", "--type", "warning") == [NIGHT.id, REFUTED.id]
    assert alice.ids("--status", "refuted") == [REFUTED.id]
    assert alice.ids("--episodes") == [alice.cited.number]
    assert "a breakout" in alice.run("--episodes")[1]
    assert "None of alice-g0's entries fits" in alice.run("--status", "promoted")[1]


def test_one_entry_is_shown_with_its_rule_and_the_episodes_that_it_cites(alice):
    printed = alice.run("--id", NIGHT.id)[1]
    assert '{"feature": "hour_utc", "op": "<", "value": 5}' in printed and "a breakout" in printed
    assert [each["net_pnl"] for each in alice.json("--id", REFUTED.id)["episodes"]] == [-4.0]


@pytest.mark.parametrize("words", [(), ("--id", "n-markup")])
def test_a_models_words_stay_text(alice, words):
    printed = alice.run(*words)[1]
    assert "[red]Patience[/red]" in printed and "\x1b" not in printed


def test_bad_input_is_refused_with_its_cause(alice, monkeypatch, tmp_path):
    monkeypatch.setenv("GOLEM_EMBEDDING_FOLDER", str(tmp_path))
    for words, cause in {
        ("--id", "n-fee"): "Did you mean n-fees?",
        ("--id", "n-fees", "--episodes"): "--id shows one entry",
        ("--episodes", "--type", "warning"): "do not go with --episodes",
        ("--search", " ?"): "needs a word",
        ("--search", "x" * 501): "the limit is 500",
        ("--search", "fees"): "lacks onnx/model.onnx",
    }.items():
        code, printed = alice.run(*words)
        assert code == 2 and cause in printed


@pytest.mark.parametrize(
    ("query", "entry_id"),
    [("broker fees reduce profit", "n-fees"), ("market crash", "n-crash"), ("avoid overnight purchases", NIGHT.id)],
)
def test_meaning_finds_an_entry_that_shares_no_word_with_the_query(alice, model, query, entry_id):
    first = alice.json("--search", query)[0]
    assert (first["id"], first["matched_by"]) == (entry_id, "meaning")
    assert not set(query.split()) & set(first["content"].lower().rstrip(".").split())


def test_episodes_that_differ_in_figures_are_embedded_once_and_never_again(alice, model, monkeypatch):
    for rsi in (*range(71, 91), 12):
        alice.episode(f"RSI is {rsi}.", surprise=float(rsi == 80))
    alice.life.commit()
    embedded, embed = [], TextModel.embed
    monkeypatch.setattr(TextModel, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    found = alice.json("--episodes", "--search", "overbought")
    assert (found[0]["content"], found[0]["alike"]) == ("RSI is 80.", 19)
    assert len(embedded) == 4
    assert alice.json("--episodes", "--search", "overbought") == found
    assert embedded[4:] == ["overbought"]


def test_the_oldest_vectors_make_room(database, model, monkeypatch):
    monkeypatch.setattr(embeddings, "KEPT", 2)
    monkeypatch.setattr(embeddings, "BATCH", 1)
    told = []
    assert len(embeddings.vectors_of(database, model, ["a", "bb", "ccc"], told.append)) == 3
    assert len(rows_of(database, tables.embeddings)) == 2
    assert told[-1].endswith("2 of 3.")


def test_a_model_that_does_not_run_leaves_a_labelled_word_match(alice, monkeypatch, tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in FILES:
        (tmp_path / name).write_text("{}")
    monkeypatch.setenv("GOLEM_EMBEDDING_FOLDER", str(tmp_path))
    code, printed = alice.run("--search", "rally")
    assert code == 0 and "does not run" in printed and "by shared words only" in printed and "n-crash" in printed


def test_a_refused_download_is_named_and_words_are_matched(alice, tmp_path):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(403)

    with HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        place = {"GOLEM_HOME": str(alice.settings.home), "GOLEM_CACHE": str(tmp_path), "HF_HOME": str(tmp_path)}
        ran = run(
            [executable, "-m", "golem.cli", "grimoire", "alice", "--search", "rally", "--json"],
            env=place | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"},
            capture_output=True,
            text=True,
        )
        hub.shutdown()
    assert "could not be downloaded (HTTP 403)" in ran.stderr
    assert [(row["id"], row["matched_by"]) for row in json.loads(ran.stdout)] == [("n-crash", "words")]


def test_similar_episodes_are_alike_and_from_before_the_moment(alice):
    def moment(move):
        row = [float("nan")] * len(REGISTRY)
        row[PLACES["ret_1"]], row[PLACES["trend_direction"]] = move, 2 if move > 0 else 0
        return row

    def texts(move, before_s):
        return [each.text for each in similar(alice.database, "alice-g0", named(moment(move)), before_s, 1)]

    start_s = alice.now_s
    for offset_s, text, move in ((1, "fall", -3), (2, "rise", 1), (3, "leap", 9)):
        alice.episode(text, features=moment(move), time_s=start_s + offset_s)
    alice.life.commit()
    assert [texts(9, start_s + offset_s) for offset_s in (4, 3, 1, 4)] == [["leap"], ["rise"], [], ["leap"]]
    assert texts(-2, start_s + 4) == ["fall"]
    alice.episode("crash", features=moment(-20), time_s=start_s + 5)
    alice.life.commit()
    assert texts(-20, start_s + 6) == ["crash"]
