"""Return: on the way out of sleep, half-formed pairs of ideas are caught before they fade."""

from collections.abc import Sequence
from math import isnan
from typing import Final

from golem.core.mind import admission, answers, questions
from golem.core.mind.dreams.integration import stage
from golem.core.mind.dreams.journal import Fragment
from golem.core.mind.dreams.scene import Scene
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.features import PLACES, REGISTRY
from golem.core.mind.rules import VETO, Clause, rule_of

FRAGMENTS: Final = 4
_FRAGMENT_CHARS: Final = 240  # about 80 tokens


def surface(scene: Scene) -> None:
    from golem.core.mind.miner import qualifies

    life, dream = scene.life, scene.dream
    murmurs = (_murmurs(scene) if scene.has_model else None) or []
    ideas = (
        scene.sitting.ask_for_rules("Turn these hunches into rules.", (), "liminal", 0.4, hunches=murmurs)
        if murmurs
        else []
    )
    scene.still_asleep()
    episodes, past = list(life.windows.grimoire.episodes), admission.past_of(life)
    older = episodes[: max(1, len(episodes) // 2)]
    for _ in range(FRAGMENTS):
        today = scene.pick(dream.residue).features if dream.residue else episodes[-1].features
        if clauses := [*_clause_of(scene, today), *_clause_of(scene, scene.pick(older).features)]:
            ideas.append(Proposal(rule_of(clauses, VETO), Source.DREAM, "liminal"))
    caught = [(past.score(idea.rule).t if idea.rule else 0.0, idea) for idea in ideas]
    best = max(
        (each for each in caught if each[1].rule and qualifies(past, each[1].rule)),
        key=lambda each: each[0],
        default=None,
    )
    kept = best[1] if best and scene.allows(best[1].rule) and stage(scene, best[1], past) else None
    life.state.mind.sleep.captured += kept is not None
    told = [(text, 0.0, False) for text in murmurs] + [(idea.words, round(t, 2), idea is kept) for t, idea in caught]
    dream.fragments = [Fragment(f"{dream.number}.{place}", *each) for place, each in enumerate(told, start=1)]


def _clause_of(scene: Scene, features: Sequence[float]) -> list[Clause]:
    """Something that was true of that moment, and is not true of all."""
    if not (known := [name for name, place in PLACES.items() if not isnan(features[place])]):
        return []
    feature, value = REGISTRY[name := scene.pick(known)], features[PLACES[name]]
    if feature.labels:
        return [Clause(name, "==", feature.labels[int(value)])]
    tape = scene.life.windows.tape
    other = tape.features(tape.first + int(scene.draw() * (tape.rows - tape.first)))[PLACES[name]]
    edge = float(f"{other:.3g}")
    return (
        [Clause(name, ">" if value > edge else "<", edge)]
        if feature.low < edge < feature.high and value != edge
        else []
    )


def _murmurs(scene: Scene) -> list[str] | None:
    def read(text: str) -> list[str]:
        said = answers.listed(answers.parsed(text, "fragments")["fragments"], "fragments", FRAGMENTS)
        return [answers.prose(each, "a fragment")[:_FRAGMENT_CHARS] for each in said]

    task = f'Finish "what if..." about this market, in a few words each. Answer {{"fragments": [up to {FRAGMENTS}]}}.'
    question = questions.worded(task, threads=[thread.description for thread in scene.dream.residue])
    shape = questions.shape(fragments=questions.some(questions.text(100), FRAGMENTS))
    return scene.sitting.ask("fragments", question, shape, read, max_tokens=80 * FRAGMENTS, temperature=1.2)
