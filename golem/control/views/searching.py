"""Searching memories by what a text means, or by its words where the model cannot be had."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import Final

from golem.control.settings import Settings
from golem.control.views.gists import gist
from golem.control.views.remembered import Remembered
from golem.core import bounds
from golem.core.errors import BadInput
from golem.core.mind import retrieval
from golem.core.mind.retrieval import Memory
from golem.core.text import blank_controls, words_in
from golem.store.database import Database
from golem.store.embeddings import vectors_of
from golem.store.text_model import TextModel, TextModelUnavailable, open_text_model

# The score weighs confidence and age above the match, so it may only order what is about as near as the nearest.
NEAR: Final = 0.7  # of the best match
UNRELATED: Final = 0.2  # a cosine


@dataclass(frozen=True, slots=True)
class Hit:
    memory: Memory
    match: float  # the cosine, or the share of the query's words
    score: float
    alike: int  # the other memories that say the same


@dataclass(frozen=True, slots=True)
class Found:
    hits: list[Hit]
    by_words_because: str | None = None


def search(
    settings: Settings,
    database: Database,
    golem: Remembered,
    among: Sequence[Memory],
    query: str,
    count: int = retrieval.KEPT,
    tell: Callable[[str], None] = lambda _: None,
) -> Found:
    if len(query) > bounds.QUERY_CHARS:
        raise BadInput(f"The search is {len(query):,} characters long, and the limit is {bounds.QUERY_CHARS}.")
    if not words_in(query):
        raise BadInput('The search needs a word, as in --search "buying at night".')
    query = blank_controls(query)
    by_gist: dict[str, list[Memory]] = {}
    for memory in among:
        by_gist.setdefault(gist(memory), []).append(memory)
    if not by_gist:
        return Found([])
    try:
        model = open_text_model(settings.cache, settings.embedding_folder, tell)
        matches, because = _by_meaning(database, model, by_gist, query, 3 * count, tell), None
    except TextModelUnavailable as failure:
        matches, because = _by_words(by_gist, query, 3 * count), str(failure)
    hits, least = [], NEAR * max(matches.values(), default=0)
    for text, match in matches.items():
        if match >= least:
            scored = [(retrieval.score(each, match, golem.now_s, golem.pad), each) for each in by_gist[text]]
            score, memory = max(scored, key=lambda pair: (pair[0], pair[1].number))
            hits.append(Hit(memory, match, score, len(scored) - 1))
    return Found(sorted(hits, key=lambda hit: -hit.score)[:count], because)


def _by_meaning(
    database: Database, model: TextModel, texts: Collection[str], query: str, count: int, tell: Callable[[str], None]
) -> dict[str, float]:
    """Without Qdrant: importing it and building a collection for one search costs more than comparing every text."""
    [asked], known = model.embed([query]), vectors_of(database, model, texts, tell)
    cosines = {text: 2 * retrieval.likeness(known[text], asked) - 1 for text in texts}
    return {text: cosines[text] for text in nlargest(count, texts, cosines.__getitem__) if cosines[text] > UNRELATED}


def _by_words(texts: Collection[str], query: str, count: int) -> dict[str, float]:
    asked = words_in(query)
    shared = Counter({text: len(asked & words_in(text)) for text in texts})
    return {text: words / len(asked) for text, words in shared.most_common(count) if words}
