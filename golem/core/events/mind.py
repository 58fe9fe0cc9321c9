"""Events of the mind: what it learns, decides, feels, dreams and asks."""

from dataclasses import dataclass

from golem.core.events.event import Event, event
from golem.core.money import dollars
from golem.core.visibility import Internal, Owner, Public, Visibility

_MOVES = {
    "noted": "Noted",
    "staged": "On trial",
    "validated": "Validated",
    "promoted": "Proved",
    "demoted": "Demoted",
    "guard": "New guard (unproven)",
    "inherited": "Inherited, on trial",
}


@dataclass(slots=True)
class EntryMoved(Event):
    entry_id: Owner[str]
    move: Owner[str]  # a status, or "demoted", "guard" or "inherited"
    summary: Owner[str]
    confidence: Owner[float]
    provenance: Owner[str]
    evidence: Owner[float]
    trials: Owner[int]
    changes_trades: Owner[bool]

    def words(self) -> str:
        record = (
            f" (evidence {self.evidence:.3g} after {self.trials} trial{'s' * (self.trials > 1)})" if self.trials else ""
        )
        return f"{_MOVES.get(self.move, self.move.capitalize())}{record}: {self.summary} [{self.entry_id}]"


@event("grimoire.insight")
class InsightMoved(EntryMoved):
    pass


@event("grimoire.heuristic")
class HeuristicMoved(EntryMoved):
    pass


@event("grimoire.warning")
class WarningMoved(EntryMoved):
    pass


@event("grimoire.causal_link")
class CausalLinkMoved(EntryMoved):
    pass


@event("grimoire.strategy_fragment")
class StrategyFragmentMoved(EntryMoved):
    pass


ENTRY_EVENTS = (InsightMoved, HeuristicMoved, WarningMoved, CausalLinkMoved, StrategyFragmentMoved)


@event("grimoire.revision", audited=True)
class PlaybookRevised(Event):
    number: Owner[int]
    added: Owner[list[str]]
    removed: Owner[list[str]]
    reason: Owner[str]

    def words(self) -> str:
        changes = [
            f"{ids} {verb}" for verb, each in (("in", self.added), ("out", self.removed)) if (ids := ", ".join(each))
        ]
        return f"Playbook revision {self.number}: {'; '.join(changes)} ({self.reason})."


@event("grimoire.parameters", audited=True)
class ParametersAdjusted(Event):
    values: Owner[dict[str, float]]

    def words(self) -> str:
        changed = ", ".join(f"{name}={value:g}" for name, value in self.values.items())
        return f"Its rules set {changed}." if changed else "Back to your parameter values."


@dataclass(frozen=True, slots=True)
class RuleFired:
    id: str
    sentence: str
    factor: float
    standing: str  # "acted", or why it did not: "on trial", "advice", "disabled", "off in this phase"


@event("permit.decided")
class Decided(Event):
    """All that went into one signal's fate. Sizes are in dollars."""

    side: Owner[str]
    signal: Owner[str]
    features: Owner[dict[str, float | str]]
    probes: Owner[list[str]]
    tier: Owner[str]
    thought: Owner[str]
    order_id: Owner[str | None] = None
    wanted_usd: Owner[float] = 0.0
    after_rules_usd: Owner[float] = 0.0
    allowed_usd: Owner[float] = 0.0
    rules: Owner[tuple[RuleFired, ...]] = ()
    mood: Owner[str | None] = None
    mood_factor: Owner[float] = 1.0
    mood_acted: Owner[bool] = False
    limit: Owner[str | None] = None  # what cut or stopped it after rules and mood

    def words(self) -> str:
        if self.side == "sell":
            return f"Signal to sell ({self.signal})."
        advice = [f" Advice, not taken: {fired.sentence}" for fired in self.rules if fired.standing == "advice"]
        if self.mood_factor != 1 and not self.mood_acted:
            advice.append(f" Advice, not taken: {self.mood_factor:.0%} of the size, out of {self.mood}.")
        sizes = f"{dollars(self.wanted_usd)} ({self.signal}), of which {dollars(self.allowed_usd)} goes ahead."
        return f"Signal to buy {sizes}{''.join(advice)}"


@event("daimon.mood", Visibility.PUBLIC)
class MoodChanged(Event):
    label: Public[str]
    octant: Public[str]
    intensity: Public[str]
    pad: Owner[tuple[float, float, float]]
    trigger: Owner[str | None]

    def words(self) -> str:
        return f"Mood: {self.intensity} {self.label}{f' ({self.trigger})' if self.trigger else ''}."


@event("daimon.appraisal", Visibility.INTERNAL, routine=True)
class Appraised(Event):
    pad: Internal[tuple[float, float, float]]
    emotion: Internal[str]
    intensity: Internal[float]

    def words(self) -> str:
        return f"Felt {self.emotion} at {self.intensity:.2f}."


@event("daimon.contagion", Visibility.INTERNAL, routine=True)
class MoodCaught(Event):
    peer_id: Internal[str]
    effect: Internal[dict[str, float]]  # that peer's part of the pleasure and arousal caught

    def words(self) -> str:
        return f"Caught some of {self.peer_id}'s mood."


@event("dream.start")
class DreamBegan(Event):
    cycle_id: Owner[int]
    trigger: Owner[str]
    urgency: Owner[float]

    def words(self) -> str:
        return f"Dream {self.cycle_id} begins ({self.trigger})."


@event("dream.phase", routine=True)
class DreamStep(Event):
    cycle_id: Owner[int]
    phase: Owner[str]

    def words(self) -> str:
        return f"Dream {self.cycle_id} is through {self.phase.replace('_', ' ')}."


@event("dream.hypothesis")
class Hypothesis(Event):
    cycle_id: Owner[int]
    text: Owner[str]
    validated: Owner[bool]

    def words(self) -> str:
        return f"Dream {self.cycle_id}{' was right' if self.validated else ' suggests'}: {self.text}"


@event("dream.outcome")
class DreamOutcome(Event):
    cycle_id: Owner[int]
    quality_score: Owner[float]
    insights_promoted: Owner[int]

    def words(self) -> str:
        proved = f"{self.insights_promoted} of its ideas proved"
        return f"Dream {self.cycle_id} has had {proved} (quality {self.quality_score:.2f})."


@event("dream.interrupted")
class DreamInterrupted(Event):
    cycle_id: Owner[int]
    reason: Owner[str]

    def words(self) -> str:
        return f"Dream {self.cycle_id} was cut short: {self.reason}."


@event("dream.end")
class DreamEnded(Event):
    cycle_id: Owner[int]
    heuristics_proposed: Owner[int]
    story: Owner[str]

    def words(self) -> str:
        return f"Dream {self.cycle_id}: {self.story}"


@event("llm.model_selected", routine=True)
class ModelSelected(Event):
    model: Owner[str]
    provider: Owner[str]  # "endpoint" for the owner's model server, whose address stays out of events, or "built-in"
    reason: Owner[str]

    def words(self) -> str:
        return f"Chose {self.model}: {self.reason}."


@event("context.assembled", routine=True)
class ContextAssembled(Event):
    size: Owner[int]  # in characters, as are the categories
    category_sizes: Owner[dict[str, int]]
    steer_present: Owner[bool]

    def words(self) -> str:
        return f"Put together a question of {self.size:,} characters."


@event("context.compacted", routine=True)
class ContextCompacted(Event):
    tokens_before: Owner[int]
    tokens_after: Owner[int]

    def words(self) -> str:
        return (
            f"Left out memories, to cut a question from about {self.tokens_before:,} tokens to {self.tokens_after:,}."
        )


@event("llm.start", routine=True)
class ModelAsked(Event):
    purpose: Owner[str]
    tier: Owner[str]
    size: Owner[int]  # of the question, in characters
    model: Owner[str] = ""

    def words(self) -> str:
        return f"Asked the model for {self.purpose} at {self.tier}."


@event("llm.end", routine=True)
class ModelAnswered(Event):
    model: Owner[str]
    tokens: Owner[int]
    cost: Owner[float]
    decision: Owner[str]

    def words(self) -> str:
        return f"{self.model}: {self.decision} ({self.tokens:,} tokens, ${self.cost:.4f})."
