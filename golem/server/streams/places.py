"""What a client asks for: which Golem, which topics, and from where in its log."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from golem.core.events.catalogue import CATALOGUE
from golem.core.state import golem_id_of
from golem.server.choosing import Choice
from golem.server.replies import Code, Refusal
from golem.store import event_log, lineages
from golem.store.database import Database

CURSOR: Final = r"^(?:([A-Za-z0-9_.-]{1,100}):)?([0-9]{1,18})$"
TOPICS: Final = frozenset(kind.partition(".")[0] for kind in CATALOGUE)


class Reset(StrEnum):
    """Why a client must start again from a snapshot."""

    BEHIND = "behind"
    AHEAD = "ahead"
    MISSING = "missing"
    RESTORED = "restored"
    OTHER_GOLEM = "other_golem"


@dataclass(frozen=True, slots=True)
class Place:
    golem_id: str
    follows: bool  # on to each successor
    after: int | None = None
    reset: Reset | None = None


def topics_of(asked: Iterable[str]) -> frozenset[str]:
    chosen = frozenset(topic.strip() for each in asked for topic in each.split(",")) - {""}
    if unknown := chosen - TOPICS:
        known = ", ".join(sorted(TOPICS))
        raise Refusal(Code.INVALID_REQUEST, f"There is no topic {min(unknown)[:40]!a}. The topics are {known}.")
    return chosen or TOPICS


def place_of(database: Database, choice: Choice, cursor: str | None) -> Place:
    """Each Golem counts from 1, so a cursor is used only where it is certain whose it is."""
    name = choice.lineage.name
    follows = choice.name == name
    if not cursor:
        return Place(choice.golem_id, follows)
    if not (parts := re.fullmatch(CURSOR, cursor)):
        raise Refusal(Code.INVALID_REQUEST, "after and Last-Event-ID take a sequence, as 120 or alice-g1:120.")
    whose, after = parts[1], int(parts[2])
    with database.read() as connection:
        if not follows:
            certain = whose in (None, choice.golem_id)
        elif whose:
            certain = lineages.name_of(connection, whose) == name
        else:  # 0 is nobody's event. A restore may have taken away a successor that the client had seen
            is_first = choice.golem_id == golem_id_of(name, 0)
            certain = not after or (is_first and not event_log.rewind_of(connection, golem_id_of(name, 1)))
    if not certain:
        return Place(choice.golem_id, follows, reset=Reset.OTHER_GOLEM)
    return Place(whose or choice.golem_id, follows, after)
