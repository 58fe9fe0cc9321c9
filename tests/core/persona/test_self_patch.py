"""What a selfPatch may write, what it may not, and what Loop 2 writes through the same review."""

from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.core.mind.climbing import demote
from golem.core.persona.patching import submit
from golem.core.persona.review import review
from tests.core.mind.rigs import NEVER, golem, proved, through, veto, walk
from tests.core.persona.rigs import full_patch, kept, memory, patch
from tests.world import World

REFUSALS = [
    ("unknown_role", patch("golem.nobody"), None),
    ("unknown_role", patch(), "jester"),
    ("wrong_agent", patch("golem.eyes"), "persona"),
    ("bad_reason", patch(reason="x" * 15), None),
    ("bad_reason", patch(reason="x" * 801), None),
    ("bad_reason", patch(reason=" " * 20), None),
    ("trait_write", patch(**{"canonical_state.voice_style.hedging": 1}), None),
    ("project_truth", patch(objective="Get rich."), None),
    ("unknown_field", patch(hobbies=[]), None),
    ("too_many", patch(semanticMemories=[memory(str(each)) for each in range(9)]), None),
    ("too_many", patch(evidenceIds=["e"] * 17), None),
    ("too_many", patch(privateNotes=["note"] * 7), None),
    ("bad_id", patch(semanticMemories=[memory() | {"memoryId": "one"}]), None),
    ("bad_id", patch(semanticMemories=[memory(), memory()]), None),
    ("out_of_range", patch(semanticMemories=[memory(salience=1.01)]), None),
    ("out_of_range", patch(semanticMemories=[memory(salience=float("nan"))]), None),
    ("out_of_range", patch(semanticMemories=[memory(salience=True)]), None),
    ("out_of_range", patch(semanticMemories=[memory(summary="x" * 601)]), None),
    ("empty", patch(semanticMemories=[]), None),
    ("empty", [], None),
    ("organ_affect", patch("golem.hands", relationshipMemories=[memory()]), None),
]
FORBIDDEN = {
    "is a trait": ("activationProfile", "canonical_state", "verbalWarmth", "verbal_warmth", "plasticity", "MEAN"),
    "is a limit": ("limits", "cage", "maxTradeUsd", "max_trade_usd", "stop-loss-pct"),
    "is part of the identity": ("identity", "publicName", "public_name", "golemId", "golem_id"),
}
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(("", "mem-x", "life", "\ud800\x1b")),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*memory(), "scope", "text"]), inner),
    max_leaves=6,
)


@pytest.fixture
def world():
    return golem(walk(40))


@pytest.mark.parametrize(("code", "offered", "role"), REFUSALS)
def test_each_fault_is_refused_with_its_own_code(code, offered, role):
    assert review(offered, role).codes == [code]


def test_every_reason_is_listed_and_a_flood_of_one_hides_no_other():
    junk = {f"junk{number}": 1 for number in range(500)}
    offered = patch("golem.self", reason="", traits={}, cage={}, relationshipMemories=[memory("!", salience=2)] * 9)
    verdict = review(offered | junk, "research")
    codes = {code for code, _, _ in REFUSALS} - {"unknown_role", "empty"}
    assert {line.partition(":")[0] for line in verdict.reasons} == codes
    assert "unknown_field: and 490 more like these" in verdict.reasons


@pytest.mark.parametrize("why", FORBIDDEN)
def test_a_patch_that_touches_a_trait_a_limit_or_the_identity_at_any_depth_changes_nothing(world, why):
    submit(world.life, patch(), "owner")
    before = deepcopy((kept(world), world.state.estate, world.state.identity))
    code = "trait_write" if "trait" in why else "project_truth"
    for key in FORBIDDEN[why]:
        places = {
            key: {key: 1},
            f"goals[0].{key}": {"goals": [full_patch()["goals"][0] | {key: 1}]},
            f"extra.deep[0][0].{key}": {"extra": {"deep": [[{key: 1}]]}},
        }
        for path, trespass in places.items():
            verdict = submit(world.life, full_patch() | trespass, "owner")
            assert f"{code}: {path} {why}" in verdict.refusal
            assert world.life.changes.events[-1].event.refused_for == verdict.reasons
    assert (kept(world), world.state.estate, world.state.identity) == before


def test_whatever_json_is_offered_a_patch_is_applied_whole_or_not_at_all(world):
    @given(st.sampled_from(list(full_patch())), JSON)
    def check(key, value):
        before = deepcopy(kept(world))
        refused = submit(world.life, full_patch() | {key: value}, "model").objections
        assert kept(world) == before if refused else kept(world).revision == before.revision + 1

    check()


def test_items_are_upserted_by_id_and_the_least_salient_old_memory_makes_room(world):
    for number in range(40):
        memories = [memory(f"n{number}", salience=0.9 if number == 0 else 0.1 if number == 39 else 0.5)]
        submit(world.life, patch(semanticMemories=memories, privateNotes=[f"note {number}"]), "owner")
    submit(world.life, patch(semanticMemories=[memory("n0", "Changed\x1b[2J my mind.", 0.9)]), "owner")
    record = kept(world)
    assert [each.id for each in record.semantic] == [f"mem-n{number}" for number in (*range(9, 40), 0)]
    assert record.semantic[-1].summary == "Changed [2J my mind."
    assert record.private_notes == [f"note {number}" for number in range(8, 40)]


def test_loop_2_makes_memories_of_a_promotion_and_a_demotion_and_writes_no_row_without_news(world):
    shelf = through(world, 8).life.windows.grimoire.roles
    assert len(shelf) == 0
    entry = proved(world, veto(NEVER))
    demote(world.life, entry, 0.0, "a test")
    assert kept(world).episodic == []
    through(world, 15)
    for role in ("verification", "persona"):
        first, second = (each.summary for each in kept(world, role).episodic)
        assert f"proved [{entry.id}]: {entry.content}" in first and f"demoted [{entry.id}]" in second
    reviews = [(each.role_id, each.author, each.items) for each in world.events("persona.patch_reviewed")]
    assert reviews == [("verification", "loop 2", 2), ("persona", "loop 2", 2)]
    assert world.command("forget", entry.id).accepted
    assert kept(world).episodic == kept(world, "verification").episodic == []


def test_every_change_of_phase_is_remembered_even_the_last_and_passes_to_the_successor():
    world = World(credit=0.6, **{"from": "2023-01-01", "to": "2023-01-04"}).run_until(
        lambda world: len(world.lives) > 1
    )
    changes = [f"went from {each.previous} to {each.current}." for each in world.events() if hasattr(each, "previous")]
    assert changes
    for role in ("coordinator", "persona"):
        assert [each.summary.partition(" generation 0 ")[2] for each in kept(world, role).episodic] == changes


def test_rows_stand_in_the_order_of_a_cold_load_whichever_role_changed_first(world):
    for agent in ("golem.persona", "golem.self", "golem.soul"):
        submit(world.life, patch(agent), "owner")
    assert [record.number for record in world.life.windows.grimoire.roles] == [1, 6, 7]
