import json
from dataclasses import dataclass
from math import inf, nan
from typing import NamedTuple, get_args, get_origin, get_type_hints

import pytest

from golem.core.events import living, trading
from golem.core.events.event import CATALOGUE, Event
from golem.core.privacy import Privacy
from golem.core.visibility import (
    Governing,
    Internal,
    Owner,
    Public,
    PublicPerformance,
    PublicWinRate,
    Visibility,
    project,
    tags_of,
)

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
    inner: Public[object]


def test_tiers_nest_and_an_untagged_field_is_hidden_from_everyone():
    seen = [list(project(Outer([Mixed()]), viewer)["inner"][0]) for viewer in Visibility]
    assert seen == [["shown"], ["shown", "owned"], ["shown", "owned", "kept"]]


def test_a_record_without_tags_takes_its_parents_tier_and_is_hidden_without_one():
    assert project(Mixed(owned=Bare()), Visibility.OWNER)["owned"] == {"value": 1.0}
    assert project(Bare(), Visibility.INTERNAL) == {}


def test_what_json_cannot_hold_is_null():
    assert project(Mixed(), Visibility.OWNER)["shown"] == [None, None, {"value": 1.0}]


class Pair(NamedTuple):
    cash: float


@pytest.mark.parametrize("smuggled", [Bare(7.25), {"cash": 7.25}, [{"cash": 7.25}], Pair(7.25), [[Bare(7.25)]]])
def test_nothing_without_tags_of_its_own_becomes_public_inside_a_public_field(smuggled):
    assert "7.25" in json.dumps(project(Outer(smuggled), Visibility.OWNER))
    assert "7.25" not in json.dumps(project(Outer(smuggled), Visibility.PUBLIC, Privacy()))
    assert project(Bare(), Visibility.PUBLIC, Privacy(), tier=Visibility.PUBLIC) == {}


@dataclass
class Figures:
    nav: PublicPerformance[float] = 5.0
    won: PublicWinRate[float] = 3 / 7


@dataclass
class OfOneGolem:
    privacy: Governing
    figures: Public[Figures]


@pytest.mark.parametrize(
    ("privacy", "shown"),
    [
        (None, {}),
        (Privacy(), {"nav": 5.0, "won": 3 / 7}),
        (Privacy(publish_win_rate=False), {"nav": 5.0}),
        (Privacy(publish_trade_count=False), {"nav": 5.0, "won": 0.4}),
        (Privacy(publish_performance=False), {}),
    ],
)
def test_a_setting_governs_the_public_alone_and_with_no_settings_all_is_closed(privacy, shown):
    assert project(Figures(), Visibility.PUBLIC, privacy) == shown
    assert project(Figures(), Visibility.OWNER, privacy) == {"nav": 5.0, "won": 3 / 7}


def test_in_a_list_each_golem_is_governed_by_its_own_settings_which_are_never_shown():
    both = Outer([OfOneGolem(Privacy(publish_performance=on, publish_win_rate=False), Figures()) for on in (0, 1)])
    assert project(both, Visibility.PUBLIC, Privacy())["inner"] == [{"figures": {}}, {"figures": {"nav": 5.0}}]
    assert "privacy" not in json.dumps(project(both, Visibility.INTERNAL))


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
    shown = json.loads(json.dumps(project(event, Visibility.INTERNAL)))
    assert list(shown) == [*tags, *getattr(kind, "aliases", ())]
