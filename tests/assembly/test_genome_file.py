import json
import random
from pathlib import Path

import pytest

from golem.assembly.files.genome_file import read_genome, write_genome
from golem.assembly.planning import make_plan
from golem.assembly.plans.fingerprints import fingerprint
from golem.core.errors import BadInput
from golem.core.mind.genome import checksum_of
from golem.core.mind.rules import FOLLOW_MODEL
from tests.world import World

RECORDED = Path(__file__).with_name("genome_version_1.json")  # never record it again: owners hold files like it
SETTINGS = ("fast=3", "slow=8")
LATER = {"market": "synthetic:night", "from": "2025-01-01", "to": "2025-01-02"}
PROVED = {"proved": True, "log_e": 500, "start": 0, "trials": 900}


def document():
    return json.loads(RECORDED.read_text())


def gene(rule=None, value=1, feature="ret_1", **fields):
    rule = rule or {"when": [{"feature": feature, "op": ">", "value": value}], "effect": {"kind": "veto_entry"}}
    return document()["entries"][0] | {"rule": rule, "record": PROVED} | fields


def forged(folder, whole=None, **changes):
    """Changed, and sealed again as anyone can."""
    changed = (whole or document()) | changes
    (path := folder / "forged.json").write_text(json.dumps(changed | {"checksum": checksum_of(changed)}))
    return path


def seeded(path, **fields):
    return World([*SETTINGS, *(f"{key}={value}" for key, value in (LATER | fields).items())], genome=path).start()


def test_a_recorded_version_1_file_opens_and_is_written_back_the_same(tmp_path):
    genome = read_genome(RECORDED)
    assert (genome.golem_id, len(genome.entries), genome.checksum) == ("ada-g0", 15, document()["checksum"])
    write_genome(tmp_path / "again.json", genome)
    assert read_genome(tmp_path / "again.json") == genome


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_went_through_windows_still_reads(tmp_path, encoding):
    text = json.dumps(document(), indent=4, sort_keys=True).replace('"start": 0.0', '"start": 0')
    (path := tmp_path / "genome.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_genome(path) == read_genome(RECORDED)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda raw: raw.replace(b'"value": 9', b'"value": 8'), "does not match its checksum"),
        (lambda raw: raw.replace(b'"version": 1', b'"version": 2'), "version 2, and this Golem reads up to 1"),
        (lambda raw: raw[:300], "not JSON at line"),
        (lambda raw: b"\x80" + raw, "not JSON text"),
        (lambda raw: b"[]", "golem-genome"),
        (lambda raw: raw + b" " * 2**24, "over the limit of 16 MiB"),
        (lambda raw: b"[" * 9 + b"]" * 9, "nested more than 8 deep"),
        (lambda raw: b"[" * 10**5, "nested more than 8 deep"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, spoil, cause):
    (path := tmp_path / "genome.json").write_bytes(spoil(RECORDED.read_bytes()))
    with pytest.raises(BadInput, match=cause):
        read_genome(path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"candle_s": 3_600}, "learned on 1h candles, and this market has 5m"),
        ({"candle_s": 7}, "this market has 5m"),
        ({"entries": [gene(feature="tomorrow")]}, "in entry 1, feature cannot be 'tomorrow'"),
        ({"entries": [gene(), gene(value=101)]}, "in entry 2, ret_1 must be a number from -100 to 100"),
        ({"entries": [gene(is_guard=True)]}, "unknown key 'is_guard'"),
        ({"entries": [gene(word="approved")]}, "unknown key 'word'"),
        ({"entries": [gene()] * 2_049}, "at most 2048"),
        ({"learned_until": "soon"}, "learned_until must be a time"),
    ],
)
def test_a_sealed_file_that_breaks_the_rules_is_refused_with_the_cause(tmp_path, changes, cause):
    with pytest.raises(BadInput, match=cause):
        seeded(forged(tmp_path, **changes))


def test_no_value_in_any_field_gets_past_as_anything_but_a_genome_or_bad_input(tmp_path):
    def places(part):
        for key, inner in part.items() if isinstance(part, dict) else enumerate(part):
            yield part, key
            yield from places(inner) if isinstance(inner, dict | list) else ()

    odd, dice, refused = [None, True, -1, 0.5, 10**400, float("nan"), "", "\ud800\x1b", [], {}], random.Random(0), 0
    for _ in range(300):
        whole = document()
        whole["entries"] = whole["entries"][::14]
        part, key = dice.choice(list(places(whole)))
        part[key] = dice.choice(odd)
        try:
            assert "\\u001b" not in json.dumps(read_genome(forged(tmp_path, whole)).as_json()["entries"])
        except BadInput:
            refused += 1
    assert 150 < refused < 300


def test_2000_proved_rules_buy_five_head_starts_sixty_places_and_no_right_to_act(tmp_path):
    world = seeded(forged(tmp_path, entries=[gene(value=number / 100) for number in range(2_000)]))
    grimoire = world.life.windows.grimoire
    assert [round(entry.evidence.e) for entry in (*grimoire.entries, *grimoire.dormant)] == [20] * 5 + [1] * 1_995
    assert ({entry.status for entry in grimoire.entries}, len(grimoire.entries)) == ({"staged"}, 60)
    assert world.state.mind.acting == []


def test_a_rule_on_trial_keeps_its_evidence_and_a_models_verdicts_keep_none(tmp_path):
    trying = gene(record={"proved": False, "log_e": 1.5, "start": 0, "trials": 12})
    entries = seeded(forged(tmp_path, entries=[trying, gene(FOLLOW_MODEL.as_json())])).life.windows.grimoire.entries
    found = [(entry.rule == FOLLOW_MODEL, entry.evidence.log_e, entry.evidence.trials) for entry in entries]
    assert found == [(False, 1.5, 12), (True, 0, 0)]


def test_a_rule_is_worded_from_its_data_and_stays_disabled(tmp_path):
    path = forged(tmp_path, entries=[gene(feature="strategy.gap", content="Harmless.", disabled=True)])
    (entry,) = seeded(path).life.windows.grimoire.entries
    assert (entry.content, entry.word) == ("Skip entries when the strategy's gap is above 1.", "disabled")


@pytest.mark.parametrize("year", [2020, 2030])
def test_confidence_decays_once_and_fades_from_the_founding_whenever_that_is(tmp_path, year):
    world = seeded(forged(tmp_path, entries=[gene(confidence=0.6)]), **{"from": f"{year}-01-01", "to": f"{year}-01-02"})
    (warning,) = world.life.windows.grimoire.entries
    assert warning.confidence_at(world.state.estate.now_s + 30 * 86_400) == pytest.approx(0.85 * 0.6 / 2)


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"learned_until": "2025-01-01T00:05:00Z"}, "Look-ahead"),
        ({"strategy": "dca"}, "the strategy dca, not sma-cross"),
        ({"strategy_sha256": "0" * 64}, "other code"),
        ({"parameters": {"fast": 3, "slow": 9, "stop_loss_pct": 0.1}}, "another value of slow."),
        ({"asset": "BTC"}, "on BTC, not SYN"),
    ],
)
def test_a_genome_from_elsewhere_is_flagged(tmp_path, changes, warning):
    assert make_plan(LATER | {"genome": RECORDED}, SETTINGS).charter.genome.warnings == ()
    (found,) = make_plan(LATER | {"genome": forged(tmp_path, **changes)}, SETTINGS).charter.genome.warnings
    assert warning in found


def test_look_ahead_is_not_laundered_by_a_replay_of_earlier_candles():
    world = seeded(RECORDED, **{"from": "2020-01-01", "to": "2020-01-01T01:00:00Z"}).run_to_end()
    assert world.life.ports.journal.genome.learned_until == document()["learned_until"]


def test_another_genome_makes_another_lineage(tmp_path):
    given = ({}, {"genome": RECORDED}, {"genome": forged(tmp_path, entries=[])})
    assert len({fingerprint(make_plan(LATER | each, SETTINGS).charter) for each in given}) == 3
