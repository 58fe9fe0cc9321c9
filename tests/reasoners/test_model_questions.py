"""What a life asks its model, what comes of the answers, and what the owner hears when they fail."""

import json

import pytest

from golem.core.heartbeat.probes.probe import Firing
from golem.core.mind.climbing import settle_trial
from golem.core.mind.ladder import Status
from golem.core.mind.rules import FOLLOW_MODEL
from golem.core.tiers import Severity
from golem.core.trading.orders import Side
from tests.core.rigs import alerts, assert_every_dollar_is_accounted_for, replay, ticked
from tests.counselled import CHEAP, KINDS, NIGHT_VETO, asked, asleep, awake, but, ports, sensible
from tests.models import Act, ModelServer

A_MOVE = Firing(probe="price_delta", severity=Severity.LOW, value=0.01, threshold=0.005, detail="the price moved")


@pytest.fixture
def server():
    with ModelServer(sensible, CHEAP) as started:
        yield started


def steered(world, times=1):
    """A steer is always reviewed, and never from the cache."""
    for _ in range(times):
        world.state.heartbeat.steered = True
        ticked(world, 1)
    return world


def consulted(world):
    world.state.mind.counsel.review_due = True
    assert world.step() == "consult_model"
    return world


def test_a_cheap_model_is_asked_every_kind_of_question_on_default_budgets_and_each_answer_is_kept(server, sqlite):
    world = awake(asleep(consulted(steered(replay([100] * 5, ports=ports(server, sqlite)).start()))))
    (dream,) = world.life.windows.grimoire.dreams
    assert (dream.links, dream.narrative) == (["Each came at night."], "It was a quiet life.")
    assert "the exchange fails" in [rehearsal.description for rehearsal in dream.rehearsals]
    assert dream.fragments[0].content == "What if mornings pay?"
    assert "Nights are weak." in [entry.content for entry in world.life.windows.grimoire.entries]
    world.run_to_end()
    assert world.life.ports.journal.testament.review == "It was a quiet life."
    assert set(asked(server)) == set(KINDS)
    assert alerts(world, "model") == alerts(world, "model_budget") == []
    assert world.state.meter.real == server.bill_micros
    assert_every_dollar_is_accounted_for(world)


def keywords(schema):
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *filter(None, [schema.get("items")])]
    if schema.get("type") == "object":
        assert (schema["required"], schema["additionalProperties"]) == (list(schema["properties"]), False)
    assert schema.get("minItems", 0) <= 1 and schema.get("enum", True)
    return set(schema).union(*map(keywords, inner))


def test_anthropic_is_sent_only_the_schema_keywords_that_it_documents(server, sqlite):
    world = replay([100] * 5, ports=ports(server, sqlite, provider="anthropic")).start()
    awake(asleep(consulted(steered(world)))).run_to_end()
    assert set(asked(server)) == set(KINDS)
    documented = {"type", "properties", "required", "additionalProperties", "items", "minItems", "enum", "anyOf"}
    assert set().union(*(keywords(request.schema) for request in server.requests)) <= documented


def test_a_model_too_dear_for_dreams_is_no_failure_and_is_mentioned_once(server, sqlite):
    world = replay(ports=ports(server, sqlite, usd_per_mtok_in=30, usd_per_mtok_out=150))
    for _ in range(2):
        awake(asleep(world))
    assert [len(dream.done) for dream in world.life.windows.grimoire.dreams] == [5, 5]
    assert (server.requests, alerts(world, "model"), world.state.mind.counsel.failures) == ([], [], 0)
    (told,) = alerts(world, "model_budget")
    assert told.severity == "info" and "dreams=hardened" in told.message


@pytest.mark.parametrize("bad_answers", [1, 2])
def test_a_refused_proposal_gets_one_repair_and_no_more(server, sqlite, bad_answers):
    world = ticked(replay(ports=ports(server, sqlite)), 1)
    server.script(*[Act(json.dumps({"proposals": [{"content": "Why.", "episode_ids": [999]}]}))] * bad_answers)
    consulted(world)
    assert asked(server) == ["loop 2"] * 2 and "there is no episode 999" in server.requests[1].user
    assert len(list(world.life.windows.grimoire.entries)) == 2 - bad_answers
    assert len(alerts(world, "model")) == bad_answers - 1
    assert world.state.meter.real == server.bill_micros


def test_a_proposed_rule_that_never_gained_on_the_past_is_dropped(server, sqlite):
    server.answer = but("loop 2", {"proposals": [{"content": "Trust me.", "rule": NIGHT_VETO}]})
    world = consulted(ticked(replay(ports=ports(server, sqlite)), 1))
    assert (asked(server), list(world.life.windows.grimoire.entries)) == (["loop 2"], [])


@pytest.mark.parametrize(
    ("verdict", "promoted", "usd"),
    [("veto", False, 1_000), ("veto", True, 0), ("halve", True, 500), ("keep", True, 1_000)],
)
def test_verdicts_are_one_rule_that_changes_no_trade_until_it_is_promoted(server, sqlite, verdict, promoted, usd):
    server.answer = but("verdict", {"verdict": verdict, "reason": "Because."})
    world = steered(replay(settings=["usd=0"], ports=ports(server, sqlite)).start(), 2)
    (entry,) = world.life.windows.grimoire.entries
    assert (entry.rule, entry.status) == (FOLLOW_MODEL, Status.STAGED)
    while promoted and entry.status is not Status.PROMOTED:
        settle_trial(world.life, entry, 1.0, 1.0, acted=False)
    assert world.command("steer", "set usd=1000").accepted
    orders = ticked(world, 1).state.estate.book.orders
    assert sum(each.order.amount for each in orders if each.order.side is Side.BUY) == usd * 1_000_000


def test_a_verdict_given_three_times_is_not_paid_for_again_unless_the_owner_steers(server, sqlite, monkeypatch):
    monkeypatch.setattr("golem.core.heartbeat.tick.run_probes", lambda readings: [A_MOVE])
    world = ticked(replay(ports=ports(server, sqlite)), 6)
    assert (asked(server), world.state.heartbeat.escalation.reason) == (["verdict"] * 3, "cache_hit")
    steered(world)
    assert asked(server).count("verdict") == 4


TROUBLES = {
    "did not answer in time": Act(delay_s=30),
    "HTTP 429": Act(status=429, headers={"Retry-After": "60"}),
    "HTTP 503": Act(status=503),
    "refused to answer": Act(refusal=True),
    "not JSON": Act("Buy!"),
}


@pytest.mark.parametrize("cause", TROUBLES)
def test_a_failing_model_is_told_of_once_and_the_life_trades_on_offline(server, sqlite, cause):
    server.answer = lambda request: TROUBLES[cause]
    world = replay(ports=ports(server, sqlite, timeout_seconds=0.3 if "time" in cause else 20)).start()
    steered(world, 6)
    (told,) = alerts(world, "model")
    assert cause in told.message and told.severity == "warning"
    assert "the owner has steered" in world.state.heartbeat.thought and world.state.estate.book.open_positions


def test_the_cap_is_told_of_once_though_its_figures_change(server, sqlite):
    world = steered(replay(ports=ports(server, sqlite, cap_usd=0.0035)).start(), 12)
    (told,) = alerts(world, "model")
    assert "daily cap of $0.0035" in told.message and 0 < server.bill_micros <= 3_500


def test_a_model_that_fails_every_other_time_is_told_of_once_a_day(server, sqlite):
    server.answer = but("verdict", lambda request: "Buy!" if asked(server).count("verdict") % 2 else sensible(request))
    world = steered(replay(ports=ports(server, sqlite), credit=100).start(), 28)
    assert [alert.severity for alert in alerts(world, "model")] == ["warning", "info"] * 2
