"""What a Golem tells its clade. It only writes letters, which are committed with the step."""

from typing import Final

from golem.core import bounds
from golem.core.calendar import HOUR_S
from golem.core.clade.mail import Alert, AlertKind, Beat, Claim, Letter, origin_of
from golem.core.life import Life
from golem.core.mind.entries import Entry, EntryType, Source, Word
from golem.core.mind.feelings import daimon_of
from golem.core.mind.ladder import Status
from golem.core.mind.rules import Kind
from golem.core.mortality.vitality import Phase
from golem.core.reputation import earning
from golem.core.tiers import Severity

THRESHOLDS: Final = {
    Phase.THRIVING: 0.6,
    Phase.STABLE: 0.5,
    Phase.CONSERVATION: 0.4,
    Phase.DECLINING: 0.3,
    Phase.TERMINAL: 0.1,
}
ALERT_EVERY_S: Final = HOUR_S
_DISPOSITIONS: Final = {"eros": 0.1, "balanced": 0.0, "thanatos": -0.1}
_DANGERS: Final = frozenset(("price_delta", "position_health", "circuit_breaker"))


def shares(life: Life) -> bool:
    return life.privacy.clade_sharing_enabled


def threshold_of(life: Life) -> float:
    """The nearer its death, the less sure a Golem needs to be before it speaks."""
    charter, vitality = life.charter, life.state.vitality
    if (chosen := life.privacy.clade_sharing_threshold) is not None:
        return chosen
    threshold = max(0.1, round(THRESHOLDS[vitality.phase] + _DISPOSITIONS[charter.disposition], 2))
    return min(0.2, threshold) if vitality.fitness.stage >= 2 else threshold


def passes_gate(entry: Entry, confidence: float, threshold: float) -> bool:
    match entry.type:
        case EntryType.INSIGHT:
            return confidence >= threshold
        case EntryType.WARNING:
            return confidence >= 0.4
        case EntryType.CAUSAL_LINK:
            return confidence >= 0.6 and entry.evidence.trials >= 3
    return confidence >= max(0.7, threshold)


def is_own(entry: Entry) -> bool:
    """Whether it may leave. What came from a peer keeps its source through promotion and inheritance."""
    held = entry.status.is_on_ladder or (entry.status is Status.NOTED and not entry.is_stated)
    about_its_model = entry.rule is not None and entry.rule.effect.kind is Kind.VERDICT
    return held and entry.source is not Source.CLADE and entry.word is not Word.DISABLED and not about_its_model


def send(life: Life, letter: Letter) -> None:
    dealings = life.state.kin.dealings
    dealings.letters += 1
    life.changes.letters.append((dealings.letters, letter))


def share(life: Life, only: EntryType | None = None) -> None:
    if not shares(life):
        return
    dealings, now_s, threshold = life.state.kin.dealings, life.state.estate.now_s, threshold_of(life)
    for entry in life.windows.grimoire.entries:
        sure = only in (None, entry.type) and passes_gate(entry, entry.confidence_at(now_s), threshold)
        if sure and is_own(entry) and entry.id not in dealings.shared:
            dealings.shared = [*dealings.shared[1 - bounds.CLADE_IDS_KEPT :], entry.id]
            send(life, claim_of(life, entry))
            earning.earn(life, "clade_entry")


def claim_of(life: Life, entry: Entry) -> Claim:
    identity = life.state.identity
    return Claim(
        id=entry.id,
        author=identity.golem_id,
        type=entry.type.value,
        content=entry.content,
        confidence=entry.confidence_at(life.state.estate.now_s),
        rule=entry.rule.as_json() if entry.rule else None,
        origin=origin_of(life.charter),
        domain=entry.domain,
        regime=entry.regime,
        evidence_count=entry.evidence.trials or entry.confirmed,
        generation=identity.generation,
        pad=entry.pad,
        threshold=threshold_of(life),
    )


def beat(life: Life) -> None:
    state = life.state
    pleasure, arousal, _ = daimon_of(life).own(state.estate.now_s)
    send(life, Beat(state.stage.value, pleasure, arousal, state.estate.senses.regime.label))


def raise_alerts(life: Life) -> None:
    """Only what it saw for itself, and only as that begins. An alert never sets off another."""
    state = life.state
    kin, weather = state.kin, state.mind.habits.weather
    dangers = [each for each in state.heartbeat.firings if each.severity is Severity.HIGH and each.probe in _DANGERS]
    if dangers and not kin.alarmed:
        alert(life, AlertKind.WARNING, "; ".join(each.detail for each in dangers), urgent=True)
    if weather == "stormy" and kin.weather not in (None, weather):
        alert(life, AlertKind.REGIME, "the market has turned stormy")
    kin.alarmed, kin.weather = bool(dangers), weather


def alert(life: Life, kind: AlertKind, text: str, urgent: bool = False) -> None:
    state = life.state
    sent, now_s = state.kin.dealings.alerted_s, state.estate.now_s
    if shares(life) and (kind is AlertKind.DEATH or now_s >= sent.get(kind, 0) + ALERT_EVERY_S):
        sent[kind.value], market = now_s, origin_of(life.charter).market
        send(life, Alert(f"{kind}-{now_s}", state.identity.golem_id, kind.value, market, urgent, text))
