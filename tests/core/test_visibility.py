import json
from dataclasses import dataclass
from math import inf, nan
from typing import get_args, get_origin, get_type_hints

import pytest

from golem.core.events import living, trading
from golem.core.events.event import CATALOGUE, Event
from golem.core.visibility import Internal, Owner, Public, Visibility, project, tags_of

EVENTS = [
    kind
    for module in (living, trading)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Event) and kind is not Event
]


@dataclass
class Bare:
    value: float = 1.0


@dataclass
class Mixed:
    shown: Public[tuple] = (inf, nan, Bare())
    owned: Owner[Bare | None] = None
    kept: Internal[int] = 3
    forgotten: str = "no tag"


@dataclass
class Outer:
    inner: Public[dict]


def test_tiers_nest_and_an_untagged_field_is_hidden_from_everyone():
    seen = [list(project(Outer({"key": Mixed()}), viewer)["inner"]["key"]) for viewer in Visibility]
    assert seen == [["shown"], ["shown", "owned"], ["shown", "owned", "kept"]]


def test_a_record_without_tags_takes_its_parents_tier_and_is_hidden_without_one():
    assert project(Mixed(owned=Bare()), Visibility.OWNER)["owned"] == {"value": 1.0}
    assert project(Bare(), Visibility.INTERNAL) == {}


def test_what_json_cannot_hold_is_null():
    assert project(Mixed(), Visibility.PUBLIC) == {"shown": [None, None, {"value": 1.0}]}


def sample(hint):
    if get_origin(hint) in (dict, list):
        return {"ETH": 1.0} if get_origin(hint) is dict else []
    return {str: "stochastic", int: 1, float: 0.5, bool: True}[(get_args(hint) or (hint,))[0]]


@pytest.mark.parametrize("kind", EVENTS, ids=lambda kind: kind.type)
def test_every_event_has_its_own_name_words_and_a_tag_on_every_field(kind):
    tags, hints = tags_of(kind), get_type_hints(kind)
    event = kind(**{name: sample(hints[name]) for name in tags})
    assert CATALOGUE[kind.type] is kind
    assert event.words().strip()
    assert None not in tags.values()
    assert min(tags.values()) == kind.visibility
    assert list(json.loads(json.dumps(project(event, Visibility.INTERNAL)))) == list(tags)
