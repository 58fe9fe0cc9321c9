"""golem persona and --persona, on stored lineages, against a real JSON Schema validator."""

import json
from contextlib import closing
from copy import deepcopy
from functools import cache, reduce
from operator import getitem

import pytest
from jsonschema import Draft202012Validator

from golem.assembly.files.persona_file import published_schema, read_persona
from golem.assembly.files.persona_schema import schema_text
from golem.assembly.plans.fingerprints import fingerprint
from golem.cli.flags import LifeFlags
from golem.control import personas
from golem.core import bounds
from golem.core.errors import BadInput
from golem.store.database import Database
from golem.store.schema import bring_up_to_date
from tests.core.persona.rigs import Author, full_patch, memory, patch, written
from tests.stored import Stored, golem_command, plan_of, settings_for

GONE = object()
FAULTS = [
    (("limits",), {}, "limits is not a field here"),
    (("affect", "needs", 0, "target", "\x1b[2J"), 1, r"affect.needs[0].target.'\x1b[2J' is not a field here"),
    (("affect", "socialBiases"), GONE, "affect.socialBiases is missing"),
    (("presentation", "homeContext"), {"kind": "custom", "id": ""}, "presentation.homeContext: its kind is custom"),
    (("activationProfile", "voiceStyle", "hedging", "mean"), 1.5, "voiceStyle.hedging.mean: it should be less than"),
    (("values", 0, "priority"), True, "values[0].priority: it should be a valid number"),
    (("values", 0, "priority"), "0.5", "values[0].priority: it should be a valid number"),
    (("thoughtMemory", "memories", 0, "valence"), -2, "memories[0].valence: it should be greater than"),
    (("publicDescription",), None, "publicDescription: it should be a valid string"),
    (("updatedAt",), "2023-01-31", "updatedAt: it must be an RFC 3339 time"),
    (("updatedAt",), "2023-02-30T00:00:00Z", "updatedAt: it must be an RFC 3339 time"),
    (("voidbotProjection", "candidateInterventions", 0, "riskLevel"), "x", "candidateInterventions[0].riskLevel: it"),
    (("schemaVersion",), "v1", "schemaVersion must be gamecult.persona_state.v0"),
]
CUSTOM = [
    (("presentation",), "defaultRenderer", "customRenderer"),
    (("candidateActions", "actions", 0), "actionType", "customActionType"),
    (("candidateActions", "actions", 0, "evidence", 0, "target"), "kind", "customKind"),
    (("affect", "socialBonds", 0), "relationshipKind", "customRelationshipKind"),
    (("affect", "statusReads", 0), "statusKind", "customStatusKind"),
    (("affect", "doctrineStances", 0), "stanceKind", "customStanceKind"),
]


@cache
def validator():
    assert "date-time" in Draft202012Validator.FORMAT_CHECKER.checkers
    return Draft202012Validator(json.loads(published_schema()), format_checker=Draft202012Validator.FORMAT_CHECKER)


def bare(document):
    return {name: part for name, part in document.items() if name != "provenance"}


def refusal(path):
    with pytest.raises(BadInput) as refused:
        read_persona(path)
    return str(refused.value)


@pytest.fixture
def sqlite(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'home.db'}")) as opened:
        bring_up_to_date(opened)
        yield opened


@pytest.fixture
def golem(capsys, tmp_path, sqlite):
    return lambda *words: golem_command(capsys, settings_for(tmp_path, sqlite), *words)


@pytest.fixture
def export(golem, tmp_path):
    def exported(name, *flags):
        assert golem("persona", name, "--export", tmp_path / "out.json", *flags)[0] == 0
        document = json.loads((tmp_path / "out.json").read_bytes())
        validator().validate(document)
        return document

    return exported


def patched(stored, tmp_path, offered):
    receipt, _ = personas.post_patch(stored.database, stored.name, written(tmp_path / "patch.json", offered))
    return stored.run_until(lambda stored: stored.answer_to(receipt)).answer_to(receipt)


def test_the_published_schema_is_a_valid_one_and_is_the_one_that_imports_are_held_to(golem):
    assert golem("persona", "--schema") == (0, schema_text())
    Draft202012Validator.check_schema(json.loads(published_schema()))


def test_a_lived_persona_survives_export_and_import_unchanged_but_for_provenance(sqlite, tmp_path, export):
    alice = Stored(sqlite, plan_of(disposition="eros")).start()
    assert patched(alice, tmp_path, full_patch()).accepted
    assert alice.finish().state.identity.generation and alice.problems == []
    assert "secret" not in json.dumps(export("alice"))
    first = export("alice", "--private-notes")
    assert first["privateNotes"] == ["A secret.", "Another secret."] and len(first["thoughtMemory"]["shortTerm"]) > 1
    bob = Stored(sqlite, plan_of(name="bob", persona=written(tmp_path / "alice.json", first)))
    (tmp_path / "alice.json").unlink()
    at_once = export("bob", "--private-notes")
    bob.run_until(lambda stored: stored.state.heartbeat.tick >= 3)
    assert bare(first) == bare(at_once) == bare(export("bob", "--private-notes"))
    assert [each["provenance"]["sourceDocumentId"] for each in (first, at_once)] == [alice.lineage.newest_id, "bob-g0"]
    assert at_once["provenance"]["authority"] == "projection"


@pytest.mark.parametrize("fullness", [1.0, 0.5, 0.0])
def test_any_valid_document_comes_out_as_it_went_in_and_its_text_stays_text(sqlite, tmp_path, golem, export, fullness):
    for seed in range(2):
        document = Author(seed, fullness).document()
        validator().validate(document)
        Stored(sqlite, plan_of(name=f"n{seed}", persona=written(tmp_path / "in.json", document)))
        assert json.dumps(bare(export(f"n{seed}", "--private-notes"))) == json.dumps(bare(document))
        code, screen = golem("persona", f"n{seed}")
        assert code == 0 and screen.replace("\n", "").isprintable() and "an import of" in screen


def test_what_life_adds_is_kept_apart_from_what_was_imported(database, tmp_path):
    document = Author(4).document()
    alice = Stored(database, plan_of(persona=written(tmp_path / "in.json", document))).start()
    assert patched(alice, tmp_path, full_patch()).accepted
    cast = personas.cast_of(alice.finish().database, "alice")
    document["provenance"]["authority"] = "import"
    assert cast.as_imported(private_notes=True) == document
    later = cast.exported(private_notes=True)
    validator().validate(later)
    for path in (("thoughtMemory", "memories"), ("thoughtMemory", "shortTerm"), ("values",), ("privateNotes",)):
        old, new = (reduce(getitem, path, each) for each in (document, later))
        assert new[: len(old)] == old and len(new) > len(old)
    for part in ("personaId", "publicName", "presentation", "candidateActions", "voidbotProjection"):
        assert later[part] == document[part]


def test_a_persona_comes_from_a_flag_or_a_manifest_and_is_part_of_what_a_lineage_is(tmp_path, golem):
    file = written(tmp_path / "p.json", Author(0).document() | {"publicName": "[b]Ada[/b]"})
    (tmp_path / "m.toml").write_text('persona = "p.json"')
    flags = ({"persona": file}, {"manifest": tmp_path / "m.toml"}, {})
    by_flag, by_manifest, without = (
        fingerprint(LifeFlags(end="2023-01-03", start="2023-01-01", **each).plan().charter) for each in flags
    )
    assert by_flag == by_manifest != without
    assert "[b]Ada[/b], imported" in golem("backtest", "--persona", file, "--dry-run")[1]
    assert golem("backtest", "--persona", file, "--trades", file)[0] == 2


@pytest.mark.parametrize(("path", "value", "message"), FAULTS)
def test_a_bad_document_is_refused_with_the_path_to_its_fault_and_the_schema_agrees(tmp_path, path, value, message):
    document = Author(0).document()
    parent = reduce(getitem, path[:-1], document)
    parent.pop(path[-1]) if value is GONE else parent.update({path[-1]: value})
    assert message in refusal(written(tmp_path / "p.json", document))
    assert not validator().is_valid(document)


@pytest.mark.parametrize(("path", "label", "companion"), CUSTOM)
def test_a_custom_label_needs_its_companion(tmp_path, path, label, companion):
    document = Author(0).document()
    holder = reduce(getitem, path, document)
    holder.pop(companion, None)
    holder[label] = "custom"
    assert f"its {label} is custom, so it needs {companion}" in refusal(written(tmp_path / "p.json", document))
    assert not validator().is_valid(document)


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"", "line 1, column 1: not valid JSON"),
        (b'{"a": "\xe9"}', "not UTF-8"),
        (b" " * (bounds.PERSONA_BYTES + 1), "over the limit of 1,024 KiB"),
        (b'{"a":' + b"[" * 32 + b"]" * 32 + b"}", "a" + "[0]" * 31 + " is nested over 32 deep"),
        (b"[" * 200_000, "nested over 32 deep"),
        (b'{"a": {"b": 1, "b": 2}}', "a.b is given twice"),
        (b'{"a": [1e999]}', "a[0] is not a finite number"),
        (b'{"a": "\\ud800"}', "a holds half of a surrogate pair"),
        (b"9" * 5_000, "thousands of digits"),
    ],
    ids=range(9),
)
def test_a_file_that_is_not_sound_json_is_refused_with_the_cause(tmp_path, raw, message):
    (tmp_path / "p.json").write_bytes(raw)
    assert message in refusal(tmp_path / "p.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    document = Author(0).document()
    text = json.dumps(document, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "w.json").write_bytes(text.encode(encoding))
    assert read_persona(tmp_path / "w.json") == read_persona(written(tmp_path / "p.json", document))


def test_an_owner_sees_a_refusal_at_once_and_the_golem_audits_it_and_changes_nothing(sqlite, tmp_path, golem):
    alice = Stored(sqlite, plan_of()).start()
    before = deepcopy(personas.cast_of(sqlite, "alice").grimoire.roles.items)
    bad = written(tmp_path / "bad.json", {"selfPatch": full_patch() | {"identity": {}, "limits": {"anxiety": 0}}})
    code, said = golem("persona", "alice", "--patch", bad, "--json")
    assert code == 2 and json.JSONDecoder().raw_decode(said)[0]["codes"] == ["project_truth", "trait_write"]
    assert "project_truth: identity is part of the identity" in said and "trait_write: limits.anxiety" in said
    alice.step()
    (audited,) = alice.events("persona.patch_reviewed")
    assert (audited.audited, audited.author, len(audited.refused_for)) == (True, "owner", 3)
    assert personas.cast_of(sqlite, "alice").grimoire.roles.items == before and alice.problems == []


def test_a_patch_longer_than_a_command_waits_for_the_golem_and_then_shows(sqlite, tmp_path, golem):
    alice = Stored(sqlite, plan_of()).start()
    memories = [memory(str(number), f"[red]{number}[/red] " + "word " * 110) for number in range(8)]
    big = written(tmp_path / "big.json", patch("golem.eyes", semanticMemories=memories, privateNotes=["Hush."]))
    assert big.stat().st_size > bounds.COMMAND_CHARS
    code, said = golem("persona", "alice", "--patch", big)
    assert code == 0 and "The command is recorded" in said
    alice.step()
    screen = golem("persona", "alice", "--organs")[1]
    assert "[red]7[/red]" in screen and "Loop 3" in screen
    assert "Hush." not in screen + golem("logs", "alice", "--all", "--json")[1]
    found = json.loads(golem("persona", "alice", "--organs", "--json", "--private-notes")[1])
    assert [each["agent"]["private_notes"] for each in found["organs"]] == [[], ["Hush."], [], [], [], []]
    says = json.loads(golem("persona", "alice", "--json")[1])["says"]
    assert says in golem("status", "alice")[1] and says in golem("persona", "alice")[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "Give a name"),
        (("alice", "--organs", "--schema"), "only one of"),
        (("alice", "--role", "persona"), "goes with --patch"),
        (("alice", "--export", "-", "--as-imported"), "nothing was imported"),
        (("alice", "--export", "."), "Cannot write"),
        (("alice", "--patch", "missing.json"), "Cannot read"),
    ],
)
def test_a_wrong_command_says_why(sqlite, golem, words, message):
    Stored(sqlite, plan_of())
    code, said = golem("persona", *words)
    assert code == 2 and message in said
