"""Reviewing a tick: from the cache, by the model, or offline from what it remembers."""

from collections.abc import Sequence
from typing import Final

from golem.core.heartbeat.escalation import CACHE_HIT
from golem.core.heartbeat.guard import pulse_s
from golem.core.life import Life
from golem.core.mind import admission, answers, questions, retrieval
from golem.core.mind.climbing import announce, put_on_trial
from golem.core.mind.counsel import Sitting, affordable_micros
from golem.core.mind.entries import Entry, Proposal, Source
from golem.core.mind.features import situation
from golem.core.mind.feelings import daimon_of
from golem.core.mind.ladder import Evidence, Status
from golem.core.mind.retrieval import Memory
from golem.core.mind.rules import FOLLOW_MODEL
from golem.core.trading.intents import Buy, CloseRange, Intent, Sell, TargetExposure, Withdraw

PATIENCE_S: Final = 10  # inside one guard pulse, so that a slow model leaves no stop unwatched
_MAY_EXIT: Final = (Sell, TargetExposure, Withdraw, CloseRange)


def answered_by_cache(life: Life) -> bool:
    state = life.state
    mind, heart = state.mind, state.heartbeat
    context = f"{state.estate.senses.regime.label}/{state.vitality.phase:d}/{mind.counts.get('revisions', 0)}"
    if heart.steered or not (decision := mind.cache.look_up(context, heart.firings, heart.tick, state.estate.now_s)):
        return False
    heart.escalation, mind.verdict = CACHE_HIT, decision.verdict
    return True


def recall(life: Life) -> list[Memory]:
    if (index := life.ports.index) is None:
        return []
    mind, now_s = life.state.mind, life.state.estate.now_s
    found = index.nearest(life.windows.grimoire, situation(life.windows.tape.latest()), retrieval.FETCHED)
    # What it has just written about this very tick would always be the nearest.
    found = [pair for pair in found if isinstance(pair[0], Entry) or pair[0].tick < life.state.heartbeat.tick]
    kept = retrieval.best(found, now_s, daimon_of(life).published.pad, [sign == "+" for sign in mind.retrieved])
    signs = "".join("+" if retrieval.is_pleasant(memory.pad) else "-" for memory in kept)
    mind.retrieved = (mind.retrieved + signs)[-retrieval.CONTRARY_WINDOW :]
    mind.recalled = [memory.content if isinstance(memory, Entry) else memory.summary for memory in kept]
    return kept


def by_model(life: Life, recalled: Sequence[Memory], intents: Sequence[Intent]) -> bool:
    """Returns whether it gave a verdict. It is not asked while a sale is waiting."""
    state = life.state
    heart, book = state.heartbeat, state.estate.book
    may_sell = book.held_assets and any(isinstance(intent, _MAY_EXIT) for intent in intents)
    if life.ports.model is None or may_sell or book.wishes or book.opening:
        return False
    signal = next((intent.reason for intent in intents if isinstance(intent, Buy | TargetExposure)), None)
    # A tick's number comes round again after a crash or a restore. With the time, it is one moment's.
    name, is_killed = f"tick/{heart.tick}@{state.estate.now_s}", life.ports.journal.is_killed
    patience_s = min(PATIENCE_S, pulse_s(life))
    sitting = Sitting(life, name, heart.escalation.tier, affordable_micros(life), patience_s, lambda: not is_killed())
    answer = sitting.ask("a verdict", questions.review(life, recalled, signal), questions.REVIEW, answers.review_in)
    heart.cost_micros += sitting.spent_micros
    if answer:
        state.mind.verdict, heart.thought = answer
        if life.learns:
            _try_its_verdicts(life)
    return answer is not None


def _try_its_verdicts(life: Life) -> None:
    grimoire, now_s = life.windows.grimoire, life.state.estate.now_s
    if grimoire.find(FOLLOW_MODEL.id) or FOLLOW_MODEL in life.state.mind.habits.banned:
        return
    if not any(each.rule == FOLLOW_MODEL and now_s < each.updated_s + admission.MOURNING_S for each in grimoire.ended):
        entry = admission.new_entry(life, Proposal(FOLLOW_MODEL, Source.MODEL), FOLLOW_MODEL.id, Status.STAGED)
        put_on_trial(life, entry, Evidence())
        announce(life, entry, entry.status)
