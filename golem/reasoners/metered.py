"""The Model port, under a hard cap: each call is paid for at its worst before it is sent, and sent at most once."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Protocol

from golem.core.mind.model import Question, Reply
from golem.reasoners.dialects import most_tokens_in
from golem.reasoners.model_config import Tariff
from golem.reasoners.service import Outcome, Service
from golem.reasoners.transport import POLL_S

MOST_TOKENS: Final = 2_000_000  # in or out of one call; a count beyond it is not believed


@dataclass(frozen=True, slots=True)
class Claim:
    key: str
    tariff: str  # calls that share it share what is known of their server's billing
    worst_micros: int  # if the server keeps to the request's limits
    budget_micros: int
    cap_micros: int
    daily_calls: int
    patience_s: float


@dataclass(frozen=True, slots=True)
class Reserved:
    micros: int


@dataclass(frozen=True, slots=True)
class Queued:
    """A server's first bill is awaited, and until it is seen nobody knows what a second call would risk."""


class CallBook(Protocol):
    def recall(self, key: str) -> Reply | None:
        """What came of this key, if it was ever reserved."""

    def spent_micros(self, key_prefix: str) -> int: ...

    def reserve(self, claim: Claim) -> Reserved | Queued | Reply:
        """Durable before it returns. A Reply means that nothing may be sent."""

    def settle(self, key: str, reply: Reply, counted_micros: int, excess_micros: int) -> None: ...


class MeteredModel:
    def __init__(self, service: Service, book: CallBook, cap_micros: int, scope: str) -> None:
        self._service, self._book, self._scope, self._config = service, book, scope, service.config
        home_cap = self._config.home_cap_micros
        self._cap_micros = cap_micros if home_cap is None else min(cap_micros, home_cap)

    def ask(self, question: Question, patience_s: float, keep_waiting: Callable[[], bool]) -> Reply:
        patience_s = min(patience_s, self._config.timeout_s)
        deadline, key = time.monotonic() + patience_s, f"{self._scope}/{question.key}"
        if earlier := self._book.recall(key):
            return earlier
        tariff = self._config.tariff(question.tier)
        worst = tariff.cost_micros(most_tokens_in(question), question.max_tokens)
        digest = hashlib.sha256(f"{self._service.url.netloc!r} {tariff}".encode()).hexdigest()[:16]
        claim = Claim(
            key, digest, worst, question.budget_micros, self._cap_micros, self._config.daily_calls, patience_s
        )
        reserved = self._reserve(claim, tariff.model, deadline, keep_waiting)
        if isinstance(reserved, Reply):
            return reserved
        outcome = self._service.put(question, tariff.model, deadline, keep_waiting)
        reply, counted = _bill(question, outcome, tariff, reserved.micros)
        # A reservation that merely stands teaches nothing about the server.
        excess = counted - worst if outcome.usage or counted > reserved.micros else 0
        self._book.settle(key, reply, counted, excess)
        return reply

    def spent_micros(self, key_prefix: str) -> int:
        return self._book.spent_micros(f"{self._scope}/{key_prefix}")

    def _reserve(self, claim: Claim, model: str, deadline: float, keep_waiting: Callable[[], bool]) -> Reserved | Reply:
        while time.monotonic() < deadline and keep_waiting():
            if reason := self._service.respites[model].reason():
                return Reply(failure=reason, sent=False)
            if not isinstance(result := self._book.reserve(claim), Queued):
                return result
            time.sleep(max(0.0, min(POLL_S, deadline - time.monotonic())))
        return Reply(failure="there was no time left to ask the model", sent=False)


def _bill(question: Question, outcome: Outcome, tariff: Tariff, reserved_micros: int) -> tuple[Reply, int]:
    """The reply, and what it counts for against the cap."""
    if not outcome.billable:
        return Reply(failure=outcome.failure, model=tariff.model), 0
    written = MOST_TOKENS if outcome.written_bytes is None else outcome.written_bytes
    tokens_in, tokens_out = outcome.usage or (most_tokens_in(question), written)
    counted = tariff.cost_micros(min(tokens_in, MOST_TOKENS), min(tokens_out, MOST_TOKENS))
    if outcome.usage is None:
        counted = max(counted, reserved_micros)
    if max(tokens_in, tokens_out) >= MOST_TOKENS:
        # The cap takes it at its word. The Golem's credit does not, or one bad reply could end a life.
        failure = outcome.failure or "the model's server reported an impossible number of tokens"
        return Reply(failure=failure, cost_micros=reserved_micros, model=tariff.model), max(counted, reserved_micros)
    return Reply(outcome.text, outcome.failure, counted, tariff.model, *(outcome.usage or (0, 0))), counted
