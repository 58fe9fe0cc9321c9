"""The mind's lines in a status."""

from typing import Final

from golem.core.snapshot.components import Snapshot
from golem.core.snapshot.mind_details import Rules

ADVICE_SHOWN: Final = 3
_DREAMING: Final = {
    "hypnagogic_onset": "falling asleep",
    "nrem": "replaying the past (NREM)",
    "rem": "trying what-ifs and threats (REM)",
    "integration": "choosing ideas to try (integration)",
    "hypnopompic_return": "waking up",
}


def mind_rows(snapshot: Snapshot) -> list[tuple[str, str]]:
    rules, strategy, model = snapshot.cognition.rules, snapshot.performance.strategy, snapshot.cognition.model
    rows = []
    if rules:
        adjusted = (
            f"{name} is {now:g}, not your {strategy.parameters.get(name)}" for name, now in strategy.adjusted.items()
        )
        rows = [
            ("Rules", _rules(snapshot, rules)),
            *(("Advice", line) for line in _advice(snapshot, rules)),
            ("Adjusted", "; ".join(adjusted)),
            ("Mood", _mood(snapshot)),
            ("Dreams", _dreams(snapshot)),
        ]
    elif snapshot.vitality.mortality != "off":
        rows = [("Rules", "none: learning is off")]
    if model:
        rows.append(
            ("Model", f"questions sent: {model.calls:,}; times the offline reasoner stood in: {model.failures:,}")
        )
    return [(label, text) for label, text in rows if text]


def _rules(snapshot: Snapshot, rules: Rules) -> str:
    guards = f" ({rules.guards} as an unproven guard)" if rules.guards == 1 else f" ({rules.guards} as unproven guards)"
    parts = [f"{rules.acting} acting{guards if rules.guards else ''}", f"{rules.on_trial} on trial"]
    parts += [f"{rules.awaiting_approval} waiting for your approval"] * bool(rules.awaiting_approval)
    parts += [f"{rules.disabled} disabled"] * bool(rules.disabled)
    name = snapshot.identity.golem_id if snapshot.lifecycle == "dead" else snapshot.identity.name
    return f"{', '.join(parts)}\nIn full: golem playbook {name}"


def _advice(snapshot: Snapshot, rules: Rules) -> list[str]:
    if snapshot.lifecycle == "dead":
        return []
    return [
        f"{'Proved' if each.proven else 'Unproven guard'}: {each.description}\n"
        f"To let it act: golem approve {snapshot.identity.name} {each.id}"
        for each in sorted(rules.advice, key=lambda each: (not each.changes_trades, not each.proven))[:ADVICE_SHOWN]
    ]


def _mood(snapshot: Snapshot) -> str:
    mood = snapshot.mood
    if mood.label is None:
        return ""
    feeling = f"{mood.intensity} {mood.label}{f' ({mood.trigger})' if mood.trigger else ''}"
    if mood.size_factor == 1 or snapshot.lifecycle == "dead":
        return feeling
    verb = "it buys" if snapshot.performance.strategy.learning == "act" else "it advises buying"
    return f"{feeling}, so {verb} at {mood.size_factor:.0%} size"


def _dreams(snapshot: Snapshot) -> str:
    dream = snapshot.dream
    if dream.current_phase:
        return f"in dream {dream.cycle_number}, {_DREAMING[dream.current_phase]}; stops are still watched"
    if dream.last_dream_tick is None:
        return "none so far"
    ideas = f"{dream.hypotheses_generated} rule{'s' * (dream.hypotheses_generated != 1)}"
    return f"{dream.lifetime_cycles:,} so far; the last, at tick {dream.last_dream_tick:,}, put {ideas} on trial"
