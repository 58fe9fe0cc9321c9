"""Every field of every snapshot, event and route, at each tier and under every mix of privacy settings."""

from dataclasses import dataclass, fields, is_dataclass, make_dataclass
from itertools import product
from typing import Annotated, get_args, get_origin, get_type_hints

import pytest

from golem.core.events.catalogue import CATALOGUE
from golem.core.privacy import Privacy
from golem.core.snapshot.components import Performance, Snapshot
from golem.core.visibility import Owner, Public, Visibility, project, project_event, tags_of
from golem.server.app import PARTS
from golem.server.replies import Page
from tests.samples import filled
from tests.server.public import public_fields as public
from tests.server.public.public_fields import open_under, paths_in

SWITCHES = [each.name for each in fields(Privacy) if isinstance(each.default, bool)]
MIXES = [Privacy(**dict(zip(SWITCHES, mix, strict=True))) for mix in product((False, True), repeat=len(SWITCHES))]
CLOSED = Privacy(**dict.fromkeys(SWITCHES, False))
RETURNED = [(routes.access, each) for part in PARTS for routes in part.routes for each in routes.declared]


def untagged(hint, tier=None, seen=()):
    """The fields with no tier of their own, but for those of a wholly bare record that is an owner's or internal."""
    if get_origin(hint) is Annotated:
        return untagged(get_args(hint)[0], hint.__metadata__[0], seen)
    if get_origin(hint) or not is_dataclass(hint):
        return [name for part in get_args(hint) for name in untagged(part, tier, seen)]
    if hint in seen:
        return []
    tags, hints = tags_of(hint), get_type_hints(hint, include_extras=True)
    inherits = tier in (Visibility.OWNER, Visibility.INTERNAL) and set(tags.values()) <= {None}
    missing = [f"{hint.__name__}.{name}" for name, tag in tags.items() if tag is None and not inherits]
    return missing + [found for name in tags for found in untagged(hints[name], tier, (*seen, hint))]


def governed_by(record, privacy):
    """The sample, with these settings wherever it carries its own."""
    for item in getattr(record, "items", [record]):
        object.__setattr__(item, "privacy", privacy)
    return record


def test_every_field_that_can_be_served_has_a_tier():
    roots = [Snapshot, *CATALOGUE.values(), *(declared.returned for _, declared in RETURNED)]
    assert len(roots) > 100
    assert [name for root in roots for name in untagged(root)] == []


@dataclass
class Bare:
    cash: float


@pytest.mark.parametrize(
    ("hint", "caught"),
    [(float, ["Grown.new"]), (Public[float] | None, ["Grown.new"]), (Public[list[Bare]], ["Bare.cash"])],
)
def test_a_new_untagged_field_fails_the_walk_and_is_hidden_meanwhile(hint, caught):
    grown = make_dataclass("Grown", [("new", hint)], bases=(Performance,), frozen=True, kw_only=True)
    assert untagged(Owner[Page[grown]]) == caught
    assert not any("new" in path for path in paths_in(project(filled(grown), Visibility.PUBLIC, Privacy())))


def test_a_new_public_field_fails_the_walk_until_it_is_listed():
    grown = make_dataclass("Grown", [("cash", Public[float])], bases=(Snapshot,), frozen=True)
    assert paths_in(project(filled(grown), Visibility.PUBLIC, CLOSED)) - set(public.SNAPSHOT) == {"cash"}


def test_a_snapshot_shows_each_tier_what_is_listed_and_no_more():
    snapshot = filled(Snapshot)
    for privacy in (*MIXES, None):
        assert paths_in(project(snapshot, Visibility.PUBLIC, privacy)) == open_under(public.SNAPSHOT, privacy or CLOSED)
    everything = paths_in(project(snapshot, Visibility.INTERNAL, CLOSED))
    owners = {path for path in everything if not path.startswith(public.INTERNAL_FIELDS)}
    assert set(public.SNAPSHOT) < paths_in(project(snapshot, Visibility.OWNER, CLOSED)) == owners < everything


def test_an_event_shows_each_tier_what_is_listed_and_no_more():
    assert {*public.EVENTS, *public.INTERNAL_EVENTS} <= set(CATALOGUE)
    for name, kind in CATALOGUE.items():
        event = filled(kind)
        for privacy in (*MIXES, None):
            streams = privacy and privacy.public_events_enabled
            expected = open_under(public.EVENTS.get(name, {}), privacy) if streams else set()
            shown = project_event(event, Visibility.PUBLIC, privacy)
            assert (shown is None, paths_in(shown or {})) == (not expected, expected), name
        assert (project_event(event, Visibility.OWNER, CLOSED) is None) == (name in public.INTERNAL_EVENTS), name
        assert set(project_event(event, Visibility.INTERNAL, CLOSED)) >= set(tags_of(kind))


def test_a_public_route_can_return_what_is_listed_and_no_more():
    returned = {each.path: each.returned for access, each in RETURNED if access.viewer is Visibility.PUBLIC}
    assert set(returned) == set(public.ROUTES)
    for path, hint in returned.items():
        is_page = get_origin(hint) is Page
        record = filled(get_args(hint)[0] if is_page else hint)
        for privacy in MIXES:
            shown = project(governed_by(record, privacy), Visibility.PUBLIC)
            shown = {"items": [shown], "cursor": None, "total": 1} if is_page else shown
            assert paths_in(shown) == open_under(public.ROUTES[path], privacy), path
