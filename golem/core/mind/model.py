"""The port to a language model. The core words each question and checks each answer; an adapter carries and pays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from golem.core.tiers import Tier


@dataclass(frozen=True, slots=True)
class Question:
    key: str  # the same on every attempt at a step, so that a retry is neither sent nor paid for twice
    tier: Tier
    system: str
    user: str
    schema: Mapping[str, object]  # the JSON Schema of the answer
    budget_micros: int  # a question that could cost more than this is not sent
    max_tokens: int = 300
    temperature: float = 0.0


@dataclass(frozen=True, slots=True)
class Reply:
    """Either `text`, which nobody has checked yet, or a `failure` in the owner's words. Both may have cost money."""

    text: str | None = None
    failure: str | None = None
    cost_micros: int = 0
    model: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    sent: bool = True  # False if it was held back, by a cap or after a run of failures
    over_budget: bool = False  # it was held back only because the question's own budget is too small


class Model(Protocol):
    def ask(self, question: Question, patience_s: float, keep_waiting: Callable[[], bool]) -> Reply:
        """Whatever the model or the network does wrong comes back as a failure, within `patience_s`.

        `keep_waiting` is called on this thread a few times a second. The call is given up once it returns False,
        and whatever it raises passes through. A key that was sent before gets its reply again, even then.
        """

    def spent_micros(self, key_prefix: str) -> int:
        """What the questions whose keys begin so have cost, as far back as the adapter remembers."""
