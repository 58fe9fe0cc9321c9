"""Asking a language model: within a budget, billed, checked, and with the owner told when it lets them down."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final, TypeVar

from golem.core.life import Life
from golem.core.mind import accounts, admission, answers, parameters, questions, tidings
from golem.core.mind.entries import Entry, Proposal
from golem.core.mind.model import Question, Reply
from golem.core.mind.records import Episode
from golem.core.money import CASH
from golem.core.mortality import billing
from golem.core.mortality.costs import CapState
from golem.core.ports import Thought
from golem.core.tiers import Tier
from golem.core.trading.ledger import MODEL, MODEL_BILL, OWNER_CARD, move

_T = TypeVar("_T")
REPLAY_PATIENCE_S: Final = 240  # its market waits too, so only the timeout setting and a step's own limit bind


@dataclass(slots=True)
class Sitting:
    """One step's dealings with the model."""

    life: Life
    name: str  # the same on every attempt at that step, and on no other step
    tier: Tier
    budget_micros: int
    patience_s: float  # on a live market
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
        left_out_chars: int = 0,
    ) -> _T | None:
        """None if there is no model or no usable answer. The offline reasoner's work then stands alone."""
        life = self.life
        key = f"{life.state.identity.golem_id}/{self.name}/{purpose}"
        question = Question(key, self.tier, questions.SYSTEM, user, schema, 0, max_tokens, temperature)
        trouble, clock_s = None, life.ports.market.clock_s
        deadline_s = clock_s(life.state.estate.now_s) + self.patience_s  # a repair has only what is left
        for attempt in range(1 + repairs):
            left_s = deadline_s - clock_s(life.state.estate.now_s)
            if (reply := self._send(purpose, question, left_s, left_out_chars)) is None:
                break
            if reply.over_budget:
                tidings.unaffordable(life, purpose, reply.failure or "")
                break
            if reply.text is None:
                trouble = reply.failure or "it gave no answer"
                break
            try:
                answer = read(reply.text)
            except answers.Nonsense as flaw:
                trouble = f"its answer was refused, since {flaw}"
                repair = f"{user}\nYour last answer was refused: {flaw}. Answer again."
                question = replace(question, key=f"{key}/{attempt}", user=repair)
            else:
                tidings.answered(life)
                return answer
        if trouble:
            tidings.failed(life, trouble)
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
            left_out_chars=questions.left_out_chars(memories),
        )
        past = admission.past_of(life)
        return [each for each in proposals or () if each.rule is None or past.score(each.rule).t > 0]

    def _send(self, purpose: str, question: Question, left_s: float, left_out_chars: int) -> Reply | None:
        """None if nobody wants the reply. The port is asked even then, for what an earlier attempt has spent."""
        life = self.life
        if life.ports.model is None:
            return None
        wanted = self.keep_waiting() and life.state.estate.now_s <= self.until_s
        patience_s = REPLAY_PATIENCE_S if life.charter.market.is_replay else max(0, left_s)
        budget = min(self.budget_micros - self.spent_micros, affordable_micros(life, self.partition))
        question = replace(question, budget_micros=max(0, budget))
        reply = life.ports.model.ask(question, patience_s if wanted else 0, self.keep_waiting)
        self.spent_micros += reply.cost_micros
        counsel = life.state.mind.counsel
        # A stop-loss commits in the middle of a step, and so may have saved this bill before a crash.
        if reply.sent and question.key not in counsel.billed_keys:
            counsel.billed_keys = [*(key for key in counsel.billed_keys if f"/{self.name}/" in key), question.key]
            counsel.calls += 1
            _bill(life, reply.cost_micros, self.partition)
            accounts.count_call(life, reply)
            if life.verbose:
                accounts.tell_call(life, purpose, question, reply, left_out_chars)
        return reply if reply.text is not None or (wanted and self.keep_waiting()) else None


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


def settle_up(life: Life) -> None:
    """Bill the calls whose step was lost and never run again, as when a kill follows a crash."""
    if life.ports.model is not None:
        spent = life.ports.model.spent_micros(f"{life.state.identity.golem_id}/")
        _bill(life, max(0, spent - life.state.mind.counsel.billed_micros), "legacy")


def _bill(life: Life, micros: int, partition: str) -> None:
    """A server may claim more than it was allowed. Credit cannot go below nothing, but the real cost is shown whole."""
    if micros:
        state = life.state
        covered = (
            min(micros, state.credit.partitions[partition].remaining) if life.charter.mortality.metered else micros
        )
        state.mind.counsel.billed_micros += micros
        state.meter.real += micros - covered
        billing.bill_thought(life, Thought("", covered, real=True), partition)
        life.post(MODEL_BILL, move(micros, CASH, OWNER_CARD, MODEL))
