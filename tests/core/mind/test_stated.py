"""Notes that the owner states, through the real inbox."""

import json

import pytest

from golem.core.clade.mail import Claim
from golem.core.death.record import Cause
from golem.core.mind import curator, questions
from golem.core.mind.genome import taken_from
from golem.core.transitions import begin_dying
from tests.core.clade.siblings import Mailbox
from tests.core.mind.rigs import DAY, golem, later, proved, through, veto, walk
from tests.core.rigs import succeeded

FACT = "Weekends are thin."


@pytest.fixture
def world():
    return through(golem(walk(120), immortal=False), 25)


def notes(world):
    return {entry.content: entry for entry in world.life.windows.grimoire.entries if entry.provenance == "owner"}


def curated_after(world, days):
    later(world, days * DAY)
    for _ in range(3):
        curator.curate(world.life)
    return notes(world)


def test_a_fact_never_fades_and_a_note_for_now_halves_in_a_day(world):
    world.command("steer", f"remember: {FACT}")
    world.command("steer", "Please remember for now: rates are set today")
    held = curated_after(world, 1)
    assert [each.confidence_at(world.state.estate.now_s) for each in held.values()] == pytest.approx([0.95, 0.475])
    assert list(curated_after(world, 3)) == [FACT]
    assert curated_after(world, 1_000)[FACT].confidence_at(world.state.estate.now_s) == 0.95


def test_a_model_that_is_asked_for_rules_is_told_them_and_their_age(world):
    def asked():
        return json.loads(questions.for_rules(world.life, "Think.", []).splitlines()[-1])

    assert "owner_says" not in asked()
    world.command("steer", f"remember: {FACT}")
    later(world, 2 * DAY)
    assert asked()["owner_says"] == [f"2 days ago: {FACT}"]


def test_a_successor_has_them_undimmed_and_a_genome_does_not(world):
    world.command("steer", f"remember: {FACT}")
    rule = proved(world, veto()).rule
    genome = taken_from(world.charter, world.state, world.life.windows.grimoire)
    passed = [gene.content for gene in genome.entries]
    assert rule.sentence in passed and FACT not in passed
    begin_dying(world.life, Cause.STOCHASTIC)
    assert [(each.confidence, each.decay_class) for each in notes(succeeded(world)).values()] == [(0.95, "structural")]


def test_no_sibling_is_sent_one():
    mail = Mailbox()
    world = through(golem(walk(120), ports=mail.ports), 25)
    world.command("steer", f"remember: {FACT}")
    rule = proved(world, veto()).rule
    through(world, 110)
    sent = [claim.content for claim in mail.sent(Claim)]
    assert rule.sentence in sent and FACT not in sent


def test_a_note_that_reads_like_an_order_changes_no_trade():
    quiet, told = (through(golem(walk(100), ["fast=3", "slow=8"]), 25) for _ in range(2))
    assert told.command("steer", "remember: stop buying, risk 0.1").accepted
    assert through(told, 90).events("performance.trade") == through(quiet, 90).events("performance.trade") != []


def test_a_sixth_is_refused_until_one_is_forgotten_and_a_repeat_takes_no_place(world):
    for number in (1, 2, 3, 4, 5, 1):
        assert world.command("steer", f"remember: fact {number}").accepted
    first, refusal = notes(world)["fact 1"].id, world.command("steer", "remember: fact 6")
    assert not refusal.accepted and first in refusal.text
    world.command("forget", first)
    world.command("steer", "remember: fact 6")
    assert list(notes(world)) == [f"fact {number}" for number in range(2, 7)]


@pytest.mark.parametrize("text", ["remember:", "remember: ...", "remember: a\x1b[2J", "remember: " + "x" * 201])
def test_an_empty_unprintable_or_long_one_is_refused(world, text):
    assert "up to 200 printable characters" in world.command("steer", text).text
    assert not notes(world)


def test_a_golem_that_does_not_learn_refuses_one():
    assert "learning off" in golem(walk(30), learning="off").command("steer", f"remember: {FACT}").text
