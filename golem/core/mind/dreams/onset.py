"""Onset: the open threads of the waking day."""

from collections.abc import Iterator
from typing import Final

from golem.core.life import Life
from golem.core.mind import answers, questions
from golem.core.mind.dreams.journal import Residue
from golem.core.mind.dreams.scene import Scene
from golem.core.mind.feelings import daimon_of
from golem.core.mind.ladder import REFUTING_FALL, Status

THREADS: Final = 5
_SURPRISING: Final = 0.5
_LINKS: Final = 3


def onset(scene: Scene) -> None:
    links = _loose_links(scene) if scene.has_model else None
    scene.still_asleep()
    scene.dream.residue = sorted(_threads(scene.life), key=lambda thread: -thread.emotional_charge)[:THREADS]
    scene.dream.links = links or []


def _threads(life: Life) -> Iterator[Residue]:
    state, grimoire = life.state, life.windows.grimoire
    price, arousal = state.estate.price or 0.0, abs(daimon_of(life).published.pad[1])
    for position in state.estate.book.open_positions:
        if price < position.entry_price:
            text = f"{position.asset} is {1 - price / position.entry_price:.1%} below what was paid."
            yield Residue(position.asset, text, arousal, position.lots[0].tick, life.windows.tape.latest())
    for entry in grimoire.entries:
        if entry.status is Status.PROMOTED and entry.evidence.log_e < entry.evidence.peak - REFUTING_FALL:
            yield Residue(
                entry.id, f"A rule is weakening: {entry.content}", arousal, state.heartbeat.tick, entry.features
            )
    for episode in grimoire.episodes.newest(min(200, state.mind.counts["episodes"] - state.mind.sleep.last_episode)):
        if episode.surprise >= _SURPRISING:
            charge = abs(episode.pad[1])
            yield Residue(
                f"episode {episode.number}", episode.summary, charge, episode.tick, episode.features, episode.number
            )


def _loose_links(scene: Scene) -> list[str] | None:
    def read(text: str) -> list[str]:
        links = answers.listed(answers.parsed(text, "links")["links"], "links", _LINKS)
        return [answers.prose(link, "a link") for link in links]

    episodes = list(scene.life.windows.grimoire.episodes)
    task = f'What might loosely connect these moments? Answer {{"links": [up to {_LINKS} short sentences]}}.'
    question = questions.worded(task, moments=[scene.pick(episodes).summary for _ in range(6)])
    shape = questions.shape(links=questions.some(questions.text(120), _LINKS))
    return scene.sitting.ask("links", question, shape, read, temperature=1.2)
