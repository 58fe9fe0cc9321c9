"""Traits shape wording and no trade; memories reach prompts; the swarm's schedule is the real one."""

import json

import pytest

from golem.assembly.planning import make_plan
from golem.core.calendar import parse_time
from golem.core.clade.mail import Peer
from golem.core.mind.daimon import Feeling
from golem.core.mind.episodes import remember
from golem.core.persona.patching import submit
from golem.core.persona.projection import exported
from golem.core.persona.roles import ROLES
from golem.core.persona.swarm import swarm_of
from golem.core.persona.traits import traits_of
from golem.core.persona.voice import greeting
from golem.lab.backtest import backtest
from tests.core.mind.rigs import NEVER, golem, proved, through, veto, walk
from tests.core.persona.rigs import DRIVEN, Author, full_patch, kept, memory, patch, with_traits, written
from tests.core.rigs import alerts, replay
from tests.counselled import CHEAP, KINDS, asked, asleep, awake, kind_of, ports, sensible
from tests.models import ModelServer


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path / 'golem.db'}"


@pytest.fixture
def server():
    with ModelServer(sensible, CHEAP) as started:
        yield started


def born(tmp_path, **means):
    return golem(walk(12), persona=written(tmp_path / "p.json", with_traits(Author(0).document(), **means)))


def test_activation_is_the_mean_plus_plasticity_times_the_traits_drive():
    world = through(golem(walk(5), immortal=False), 1)
    world.state.mind.daimon.published = Feeling((0.2, -0.4, 0.6), "joy", "mild", 0, 0)
    world.state.vitality.composite = 0.1
    found = {name: trait.current_activation for name, trait in traits_of(world.charter, world.state).items()}
    assert found == dict(zip(DRIVEN, (0.8, 0.6, 0.8, 0.3, 0.7, 0.2, 0.6, 0.9), strict=True))


def test_each_trait_changes_what_it_says_at_either_end(tmp_path):
    worlds = [born(tmp_path), *(born(tmp_path, **{name: end}) for name in DRIVEN for end in (0, 1))]
    lines = {greeting(world.charter, world.state) for world in worlds}
    assert len(lines) == 17 and all("I hold only cash." in line for line in lines)


def test_a_disposition_is_heard_and_an_imported_trait_is_known_in_either_key_style(tmp_path):
    eros, thanatos = (golem(walk(3), disposition=each) for each in ("eros", "thanatos"))
    assert greeting(eros.charter, eros.state).startswith("Good to see you.")
    assert greeting(thanatos.charter, thanatos.state).startswith("Briefly.")
    text = json.dumps(with_traits(Author(0).document(), verbal_warmth=0.9)).replace("verbal_warmth", "verbalWarmth")
    world = golem(walk(3), persona=written(tmp_path / "p.json", json.loads(text)))
    assert traits_of(world.charter, world.state)["verbal_warmth"].mean == 0.9


def test_offline_its_dream_and_its_testament_are_in_its_own_voice(tmp_path):
    world = awake(asleep(born(tmp_path, verbal_warmth=1, anxiety=1, hedging=1))).run_to_end()
    dream = next(iter(world.life.windows.grimoire.dreams))
    assert dream.voice.startswith("I was glad of the rest. I woke with")
    last_words = world.life.ports.journal.testament.last_words
    assert last_words == "Thank you for this life. I lived for 12 ticks. I may be wrong, but I am uneasy."


def test_no_trait_or_persona_changes_a_trade(tmp_path):
    def lived(**fields):
        dates = {"from": "2023-01-01", "to": "2023-01-03T12:00:00Z"}
        return backtest(
            make_plan({"credit": 1.2, "market": "synthetic:night:3", **dates, **fields}, ["fast=3", "slow=8"])
        )

    plain, voices = lived(), set()
    assert len(plain.trades) > 5 and len(plain.states) > 1 and any(each.grimoire.dreams for each in plain.journals)
    extremes = [with_traits(Author(0).document(), **dict.fromkeys(DRIVEN, end)) for end in (0, 1)]
    for document in (*extremes, *(Author(seed, 0.7).document() for seed in range(2))):
        other = lived(persona=written(tmp_path / "p.json", document))
        assert (other.result.digest, other.trades) == (plain.result.digest, plain.trades)
        voices.add(other.journals[0].testament.last_words)
    assert len(voices) >= 4


def test_each_roles_memories_enter_its_prompts_within_budget_and_the_personas_only_those_for_wording(
    server, database, tmp_path
):
    document = Author(1).document() | {"privateNotes": ["Raw secret"]}
    document["presentation"]["voiceSummary"] = 'Sailor"\n\x1b' + "🜁" * 900
    document["candidateActions"]["actions"][0]["summary"] = "An action"
    world = replay([100] * 5, ports=ports(server, database), persona=written(tmp_path / "p.json", document)).start()
    for role in ROLES.values():
        memories = [memory(str(each), f"Of {role.role_id} " + "🜁" * 570, 1) for each in range(8)]
        assert not submit(
            world.life, patch(role.agent_id, semanticMemories=memories, privateNotes=["Own secret"]), "owner"
        ).objections
    world.state.heartbeat.steered = True
    world.step()
    world.state.mind.counsel.review_due = True
    awake(asleep(world)).run_to_end()
    assert set(asked(server)) == set(KINDS) and alerts(world, "model") == alerts(world, "model_budget") == []
    heard = {kind_of(each.user): {role for role in ROLES if f"Of {role} " in each.user} for each in server.requests}
    assert heard["verdict"] == {"research", "implementation"}
    assert heard["loop 2"] == {"coordinator", "verification", "modeling"}
    assert heard["rem"] == {"imagination", "verification"}
    for request in server.requests:
        is_wording = kind_of(request.user) in ("integration", "testament")
        assert ("Of persona" in request.user) == ('Sailor\\" ' in request.user) == is_wording
        assert not any(each in request.user for each in ("secret", "An action", "\x1b"))


def test_a_models_patches_in_loop_2_meet_the_same_review(server, database):
    offered = [patch("golem.soul"), patch("golem.self", limits={"maxTradeUsd": 10**9})]
    server.answer = lambda asked: {"patches": offered} if "patches" in asked.schema["required"] else sensible(asked)
    world = through(replay([100] * 16, ports=ports(server, database)).start(), 1)
    entry = proved(world, veto(NEVER))
    world.run_to_end()
    (question,) = (each.user for each in server.requests if "patches" in each.schema["required"])
    assert entry.id in question
    accepted, refused = (each for each in world.events("persona.patch_reviewed") if each.author == "model")
    assert (accepted.refused_for, [each.id for each in kept(world, "verification").semantic]) == ([], ["mem-one"])
    assert "project_truth: limits is a limit" in refused.words() and kept(world, "coordinator").semantic == []


def test_the_swarm_foretells_when_each_turn_really_comes():
    world = through(golem(walk(185, deviation=1e-4)), 1)
    for _ in range(50):
        remember(world.life, "observation", "Something happened.")
    mind = world.state.mind
    marks = {
        "Loop 2": lambda: mind.reviewed_s,
        "Loop 3": lambda: mind.staging.shared_s,
        "Curator": lambda: mind.curated_tick,
        "dream": lambda: mind.sleep.last_s,
    }
    came = dict.fromkeys(marks, 0)
    while world.state.heartbeat.tick < 180:
        foretold = {turn.duty: parse_time(turn.next_due or "1970-01-01") for turn in turns(world)}
        before, tick = {duty: mark() for duty, mark in marks.items()}, world.state.heartbeat.tick
        world.step()
        for duty in marks if world.state.heartbeat.tick > tick else ():
            ran = marks[duty]() != before[duty]
            assert ran == (foretold[duty] <= world.state.estate.now_s), duty
            came[duty] += ran
    assert (came["Loop 3"], came["Curator"]) == (1, 3) and came["dream"] >= 7


def turns(world):
    return swarm_of(world.charter, world.state).turns


def test_a_dream_freezes_every_other_organ_and_a_pause_freezes_them_all():
    world = asleep(golem(walk(20)))
    swarm = swarm_of(world.charter, world.state)
    assert (swarm.asleep, swarm.active_turn, swarm.dream_step) == (True, "imagination", "hypnagogic_onset")
    assert [turn.role_id for turn in swarm.turns if not turn.frozen] == ["imagination", "persona"]
    assert not any(turn.frozen for turn in turns(awake(world)))
    world.command("pause")
    assert [turn.role_id for turn in turns(world) if not turn.frozen] == ["persona"]
    assert not any(turn.next_due for turn in turns(world.run_to_end()))


def test_goals_values_peers_threats_and_mood_are_projected_as_the_standard_has_them():
    world = through(golem(walk(5)), 1)
    submit(world.life, full_patch(), "owner")
    world.state.mind.daimon.published = Feeling((0.2, -0.4, 1.0), "joy", "mild", 0, 0)
    world.state.mind.habits.gaps["crash"] = 0.3
    world.state.kin.moods = [Peer("bob-g2", "active", 0.0, 0.0, 0, True)]
    document = exported(world.charter, world.state, kept(world), 0, private_notes=False)
    affect, (pressure,) = document["affect"], document["agencyPressure"]["pressures"]
    assert (pressure["summary"], pressure["tension"], pressure["intensity"]) == ("Outlast the winter.", "Pride.", 0.9)
    assert [(each["principle"], each["stanceKind"]) for each in affect["doctrineStances"]] == [("Candour", "aligned")]
    assert [(each["object"]["id"], each["relationshipKind"]) for each in affect["socialBonds"]] == [("bob", "ally")]
    assert [(each["id"], each["statusKind"]) for each in affect["statusReads"]] == [("threat-crash", "risk")]
    assert [each["value"] for each in affect["moodDimensions"]] == [0.6, 0.3, 1.0]
