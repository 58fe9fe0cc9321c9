"""What a model writes is refused unless all of it fits."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golem.core.mind.answers import Known, Nonsense, proposals_in, review_in
from golem.core.mind.rules import VETO, Clause, rule_of
from tests.counselled import NIGHT_VETO

KNOWN = Known(["spread"], [7], lambda name, value: None if name == "fast" else f"{name} is not tunable")
FORECAST = {"kind": "forecast", "domain": "price_direction", "outcome": "up"}


def proposal(**changes):
    return json.dumps({"proposals": [{"content": "Why.", "rule": NIGHT_VETO, "episode_ids": [7], **changes}]})


def clause(**changes):
    return proposal(rule=NIGHT_VETO | {"when": [NIGHT_VETO["when"][0] | changes]})


def effect(**fields):
    return proposal(rule=NIGHT_VETO | {"effect": fields})


def test_a_proposal_that_fits_becomes_a_rule_whatever_confidence_it_claims():
    (read,) = proposals_in(f"```json\n{proposal(confidence=1)}\n```", KNOWN, "self")
    assert (read.rule, read.episode_ids, read.is_guard) == (rule_of([Clause("hour_utc", "<", 10)], VETO), (7,), False)


FLAWED = {
    "unknown key 'is_guard'": proposal(is_guard=True),
    "no episode 8": proposal(episode_ids=[8]),
    "no episode True": proposal(episode_ids=[True]),
    "at most 500 characters": proposal(content="x" * 501),
    "over 20,000 characters": proposal(content="x" * 20_000),
    "list of at most 3": json.dumps({"proposals": [{"content": "Why."}] * 4}),
    "feature cannot be 'ret_tomorrow'": clause(feature="ret_tomorrow"),
    "op cannot be '>='": clause(op=">="),
    "hour_utc must be a number": clause(value=float("nan")),
    "must be a number from 0 to 23": clause(value=10**400),
    "strategy.spread must be a number": clause(feature="strategy.spread", value=float("inf")),
    "trend_direction cannot be 10": clause(feature="trend_direction", op="=="),
    "needs a clause": proposal(rule=NIGHT_VETO | {"when": []}),
    "kind cannot be 'buy'": effect(kind="buy"),
    "kind cannot be 'follow_model'": effect(kind="follow_model"),
    "factor must be a number from 0.25 to 1.5": effect(kind="scale_size", factor=100),
    "changes nothing": effect(kind="scale_size", factor=1.0),
    "max_trade_usd is not tunable": effect(kind="adjust_param", name="max_trade_usd", value=1e9),
    "lag must be a number": effect(**FORECAST, lag=-1),
    "lag must be a whole number": effect(**FORECAST, lag=1.5),
    "not JSON": "[" * 10_000,
    "is not JSON": "9" * 5_000,
    "must be a JSON object": "[]",
    "lacks proposals": "{}",
}


@pytest.mark.parametrize("cause", FLAWED)
def test_a_flawed_proposal_is_refused_with_its_cause(cause):
    with pytest.raises(Nonsense, match=cause):
        proposals_in(FLAWED[cause], KNOWN, "self")


_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["kind", "when"]), inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=25)
@given(_VALUES)
def test_any_json_in_any_place_gives_a_rule_that_can_be_worded_or_a_printable_refusal(value):
    texts = [proposal(**{key: value}) for key in ("type", "content", "rule", "episode_ids")]
    texts += [clause(**{key: value}) for key in ("feature", "op", "value")]
    texts += [effect(kind=value), effect(kind="scale_size", factor=value), effect(**FORECAST, lag=value)]
    for text in [*texts, effect(kind="adjust_param", name="fast", value=value)]:
        try:
            said = proposals_in(text, KNOWN, "self")[0].words
        except Nonsense as flaw:
            said = str(flaw)
        assert said.isprintable()


def test_a_verdict_can_only_keep_or_shrink_and_its_reason_is_one_printable_line():
    assert review_in(json.dumps({"verdict": "Halve", "reason": "a\n\x1b[2Jb\ud800"})) == (0.5, "a [2Jb")
    with pytest.raises(Nonsense, match="keep, halve, veto"):
        review_in('{"verdict": "double", "reason": ""}')
