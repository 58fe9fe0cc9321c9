"""Accounting for one call to a model: its counts, and the events that say what it was asked."""

import json
from contextlib import suppress
from typing import Final

from golem.core.counters import count
from golem.core.events.mind import ContextAssembled, ContextCompacted, ModelAnswered, ModelAsked, ModelSelected
from golem.core.life import Life
from golem.core.mind.model import Question, Reply
from golem.core.money import to_usd

_CHARS_A_TOKEN: Final = 4  # an estimate: only the model's server can count them


def count_call(life: Life, reply: Reply) -> None:
    counters = life.state.counters
    count(counters.requests.setdefault(reply.model or "unknown", {}), "error" if reply.text is None else "ok")
    counters.tokens_in += reply.tokens_in
    counters.tokens_out += reply.tokens_out


def tell_call(life: Life, purpose: str, question: Question, reply: Reply, left_out_chars: int) -> None:
    tier, size = question.tier.name, len(question.system) + len(question.user)
    life.emit(ModelSelected(reply.model, "endpoint", f"{purpose} at {tier}"))
    if left_out_chars:
        life.emit(ContextCompacted((size + left_out_chars) // _CHARS_A_TOKEN, size // _CHARS_A_TOKEN))
    life.emit(ContextAssembled(size, _sizes_of(question), life.state.heartbeat.steered))
    life.emit(ModelAsked(purpose, tier, len(question.user), reply.model))
    tokens, cost = reply.tokens_in + reply.tokens_out, to_usd(reply.cost_micros)
    life.emit(ModelAnswered(reply.model, tokens, cost, reply.failure or "answered"))


def _sizes_of(question: Question) -> dict[str, int]:
    """In characters. A question's facts are one line of JSON, and all the rest is counted as its task."""
    line = next((line for line in question.user.split("\n") if line.startswith("{")), "{}")
    facts: dict[str, int] = {}
    with suppress(ValueError):
        facts = {name: len(json.dumps(fact, separators=(",", ":"))) for name, fact in json.loads(line).items()}
    return facts | {"system": len(question.system), "task": len(question.user) - sum(facts.values())}
