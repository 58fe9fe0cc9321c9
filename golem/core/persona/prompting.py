"""What a model is told of the roles. The Persona enters only prompts for wording, so it cannot sway a trade."""

import json
from itertools import chain, zip_longest
from typing import Final

from golem.core import bounds
from golem.core.life import Life
from golem.core.persona.roles import PERSONA, Role
from golem.core.persona.seeding import imported, one_line, record_of
from golem.core.persona.traits import traits_of
from golem.core.persona.voice import manner

_RECALLED: Final = 3


def recollection(life: Life, *roles: Role) -> dict[str, list[str]]:
    """Facts for a prompt: the most salient memories, from each role in turn. Nothing, if they have none."""
    held = [record_of(life.charter, life.windows.grimoire, role).memories for role in roles]
    chosen = [memory for memory in chain.from_iterable(zip_longest(*held)) if memory][:_RECALLED]
    share = bounds.RECOLLECTION_BYTES // _RECALLED
    return {"remembers": [_within(memory.summary, share) for memory in chosen]} if chosen else {}


def voice(life: Life) -> dict[str, object]:
    """Facts for a prompt whose answer is only ever read by the owner."""
    said = manner(traits_of(life.charter, life.state))
    if document := imported(life.charter):
        said += "; " + _within(document["presentation"]["voiceSummary"], bounds.RECOLLECTION_BYTES // _RECALLED)
    return {"voice": said, **recollection(life, PERSONA)}


def _within(text: str, most_bytes: int) -> str:
    """A question is budgeted by its bytes, and in JSON one character can take twelve."""
    text = one_line(text, most_bytes)
    while len(json.dumps(text)) > most_bytes:
        text = text[:-1]
    return text
