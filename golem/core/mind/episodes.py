"""Writing episodes."""

from golem.core.life import Life
from golem.core.mind.feelings import daimon_of
from golem.core.mind.records import Episode


def remember(life: Life, kind: str, text: str, intent: str | None = None) -> Episode:
    state, daimon = life.state, daimon_of(life)
    mind, estate = state.mind, state.estate
    episode = Episode(
        mind.number("episodes"),
        state.heartbeat.tick,
        estate.now_s,
        kind,
        text,
        estate.senses.regime.label,
        life.windows.tape.latest(),
        mind.surprise,
        daimon.published.pad,
        intent,
    )
    life.windows.grimoire.episodes.put(episode)
    return episode
