"""Integration: a few of the dream's ideas go on trial, and its journal is written."""

from typing import TYPE_CHECKING, Final

from golem.core.events.mind import Hypothesis
from golem.core.mind import admission, answers, questions
from golem.core.mind.dreams.journal import Dream
from golem.core.mind.dreams.scene import Scene
from golem.core.mind.entries import Proposal
from golem.core.mind.feelings import curiosity, daimon_of
from golem.core.money import dollars
from golem.core.persona import prompting

if TYPE_CHECKING:
    from golem.core.mind.replay import Past

MOST_STAGED: Final = 3


def integration(scene: Scene) -> None:
    life, dream = scene.life, scene.dream
    narrative = _narrative(scene) if scene.has_model else None
    scene.still_asleep()
    past = admission.past_of(life)
    for idea in dream.ideas:
        if idea.is_guard or idea.rule is None:
            admission.admit(life, idea, past)
    rules = [(past.score(idea.rule).t, idea) for idea in dream.ideas if idea.rule and not idea.is_guard]
    ranked = [idea for _, idea in sorted(rules, key=lambda scored: -scored[0])]
    while ranked and len(dream.hypotheses) < MOST_STAGED:
        ranked.remove(idea := scene.pick(ranked) if scene.draw() < curiosity(life) else ranked[0])
        stage(scene, idea, past)
    dream.narrative = narrative or ""


def stage(scene: Scene, idea: Proposal, past: "Past") -> bool:
    if (entry := admission.admit(scene.life, idea, past)) is None or entry.rule is None:
        return False
    scene.dream.hypotheses[entry.id] = 0.0
    scene.life.emit(Hypothesis(scene.dream.number, entry.content, validated=False))
    for thread in scene.dream.residue:
        thread.resolved_in_dream |= entry.rule.fires(thread.features)
    return True


def story_of(dream: Dream) -> str:
    """The journal in a few sentences."""
    parts = [f"Replayed {len(dream.batch)} episodes"]
    if replays := dream.replays:
        market, costs, rules = (sum(getattr(each, part) for each in replays) for part in ("market", "costs", "rules"))
        split = f"the market gave {dollars(market)}, costs took {dollars(-costs)}, rules and mood made {dollars(rules)}"
        parts[0] += f", {len(replays)} of them entries: {split}"
        if (worst := max(replays, key=lambda each: each.regret)).better:
            parts.append(f"Largest regret: {dollars(worst.regret)}, for {worst.better}")
    if dream.rehearsals:
        gaps = sum(rehearsal.is_gap for rehearsal in dream.rehearsals)
        parts.append(f"Rehearsed {len(dream.rehearsals)} threats; {gaps} went past the drawdown limit")
    parts.append(f"New rules to try: {len(dream.hypotheses)}")
    return f"{'. '.join(parts)}."


def _narrative(scene: Scene) -> str | None:
    question = questions.worded(
        'Tell this dream in two sentences, adding no facts. Answer {"text"}.',
        journal=story_of(scene.dream),
        threads=[thread.description for thread in scene.dream.residue],
        tone=daimon_of(scene.life).published.octant.tone,
        **prompting.voice(scene.life),
    )
    shape = questions.shape(text=questions.text(300))
    return scene.sitting.ask(
        "a journal", question, shape, lambda text: answers.prose(answers.parsed(text, "text")["text"], "text")
    )
