"""Asking a language model: within a budget, billed, checked, and with the owner told when it lets them down."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final, TypeVar

from golem.core.calendar import HOUR_S
from golem.core.events.mind import ModelAnswered, ModelAsked
from golem.core.life import Life
from golem.core.mind import admission, answers, parameters, questions
from golem.core.mind.entries import Entry, Proposal
from golem.core.mind.model import Question
from golem.core.mind.records import Episode
from golem.core.money import to_usd
from golem.core.mortality import billing
from golem.core.mortality.costs import CapState
from golem.core.ports import Thought
from golem.core.tiers import Tier

_T = TypeVar("_T")
_TELL_EVERY_S: Final = HOUR_S


@dataclass(slots=True)
class Sitting:
    """One step's dealings with the model."""

    life: Life
    name: str  # the same on every attempt at that step, and on no other step
    tier: Tier
    budget_micros: int
    patience_s: float
    keep_waiting: Callable[[], bool]
    partition: str = "llm"
    until_s: float = float("inf")  # nothing is asked after this time
    spent_micros: int = 0

    def ask(
        self,
        purpose: str,
        user: str,
        schema: Mapping[str, object],
        read: Callable[[str], _T],
        *,
        max_tokens: int = 200,
        temperature: float = 0.0,
        repairs: int = 0,
    ) -> _T | None:
        """None if there is no model or no usable answer. The offline reasoner's work then stands alone."""
        life = self.life
        key = f"{life.state.identity.golem_id}/{self.name}/{purpose}"
        question = Question(key, self.tier, questions.SYSTEM, user, schema, 0, max_tokens, temperature)
        for attempt in range(1 + repairs):
            if (text := self._send(purpose, question)) is None:
                return None
            try:
                answer = read(text)
            except answers.Nonsense as flaw:
                trouble = f"its answer was refused, since {flaw}"
                repair = f"{user}\nYour last answer was refused: {flaw}. Answer again."
                question = replace(question, key=f"{key}/{attempt}", user=repair)
            else:
                _note(life, None)
                return answer
        _note(life, trouble)
        return None

    def ask_for_rules(
        self, task: str, memories: Sequence[Episode | Entry], provenance: str, temperature: float, **facts: object
    ) -> list[Proposal]:
        """Those that would have gained on the past, and its prose."""
        life = self.life
        if life.ports.model is None:
            return []
        shown = [memory.number for memory in memories if isinstance(memory, Episode)]
        known = answers.Known(
            questions.declared_names(life),
            life.windows.grimoire.episodes.items,
            lambda name, value: parameters.objection(life, name, value),
        )
        proposals = self.ask(
            "rules",
            questions.for_rules(life, task, memories, **facts),
            questions.rules_shape(life, shown),
            lambda text: answers.proposals_in(text, known, provenance),
            max_tokens=600,
            temperature=temperature,
            repairs=1,
        )
        past = admission.past_of(life)
        return [each for each in proposals or () if each.rule is None or past.score(each.rule).t > 0]

    def _send(self, purpose: str, question: Question) -> str | None:
        life = self.life
        if life.ports.model is None or not self.keep_waiting() or life.state.estate.now_s > self.until_s:
            return None
        budget = min(self.budget_micros - self.spent_micros, affordable_micros(life, self.partition))
        reply = life.ports.model.ask(
            replace(question, budget_micros=max(0, budget)), self.patience_s, self.keep_waiting
        )
        life.state.mind.counsel.calls += reply.sent
        self.spent_micros += reply.cost_micros
        _bill(life, reply.cost_micros, self.partition)
        if reply.sent and life.verbose:
            tokens, cost = reply.tokens_in + reply.tokens_out, to_usd(reply.cost_micros)
            life.emit(ModelAsked(purpose, question.tier.name, len(question.user)))
            life.emit(ModelAnswered(reply.model, tokens, cost, reply.failure or "answered"))
        if reply.text is None and self.keep_waiting():
            _note(life, reply.failure or "it gave no answer")
        return reply.text


def affordable_micros(life: Life, partition: str = "llm") -> int:
    """A testament is paid from the reserve, whatever the day has cost. The home's cap on real money still holds."""
    state, cap = life.state, life.charter.daily_cap_micros
    billing.review_cap(life)
    daily = state.estate.daily
    if partition == "llm":
        cap = 0 if daily.state in (CapState.SOFT_CAP, CapState.HARD_CAP) else cap - daily.micros
    return min(cap, state.credit.partitions[partition].remaining) if life.charter.mortality.metered else cap


def pay_offline(life: Life, budget_micros: int) -> int:
    """The offline reasoner's work is metered as one small call. Returns what was billed."""
    cost = max(0, min(life.ports.reasoner.prices_micros[Tier.T1], budget_micros, affordable_micros(life)))
    billing.bill_thought(life, Thought("", cost))
    return cost


def _bill(life: Life, micros: int, partition: str) -> None:
    """A server may claim more than it was allowed. Credit cannot go below nothing, but the real cost is shown whole."""
    if micros:
        state = life.state
        covered = (
            min(micros, state.credit.partitions[partition].remaining) if life.charter.mortality.metered else micros
        )
        state.meter.real += micros - covered
        billing.bill_thought(life, Thought("", covered, real=True), partition)


def _note(life: Life, trouble: str | None) -> None:
    counsel, now_s = life.state.mind.counsel, life.state.estate.now_s
    counsel.failures += trouble is not None
    counsel.trouble = trouble
    if trouble is None and counsel.owes_good_news:
        life.alert("model", "The language model answers again.", "info")
        counsel.owes_good_news = False
    elif trouble and trouble != counsel.told and (counsel.told_s is None or now_s >= counsel.told_s + _TELL_EVERY_S):
        life.alert("model", f"The offline reasoner has taken over from the language model: {trouble.rstrip('.')}.")
        counsel.told, counsel.told_s, counsel.owes_good_news = trouble, now_s, True
    if trouble is None:
        counsel.told = None
