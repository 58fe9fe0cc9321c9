"""NREM: replaying the episodes that have most to teach."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Final

from golem.core.life import Life
from golem.core.mind import admission, loops, trials
from golem.core.mind.dreams.journal import Replay
from golem.core.mind.dreams.scene import Scene
from golem.core.mind.features import situation
from golem.core.mind.records import Episode
from golem.core.mind.retrieval import likeness, recency
from golem.core.money import PPM

STRESSED_SHARE: Final = 0.3
_RECENT: Final = 60  # episodes that compete for a place, with the entries and a spread of older ones
_ENTRIES: Final = 20
_OLDER: Final = 12
_IDEAS: Final = 3


def nrem(scene: Scene) -> None:
    life, dream = scene.life, scene.dream
    fitness = life.state.vitality.fitness.value
    size = 15 if fitness < 0.5 else 10 if fitness < 0.7 else 5
    batch = choose(life, size, {thread.episode for thread in dream.residue})
    proposals = scene.sitting.ask_for_rules(
        "Find a pattern across these episodes.", batch, "dream", 0.4, hunches=dream.links
    )
    scene.still_asleep()
    dream.batch_size, dream.batch = size, [episode.number for episode in batch]
    for episode in batch:
        episode.replay_count += 1
        life.windows.grimoire.episodes.put(episode)
        if episode.net_pnl is not None:
            dream.replays.append(_replayed(scene, episode, episode.net_pnl))
    scene.consider(proposals)
    _mine(scene, [episode for episode in batch if episode.net_pnl is not None])


def choose(life: Life, size: int, residue: set[int | None]) -> list[Episode]:
    """By priority, but a fifth of the places go to other regimes and the oldest third."""
    grimoire, estate = life.windows.grimoire, life.state.estate
    episodes, regime = list(grimoire.episodes), estate.senses.regime.label
    old = episodes[: len(episodes) // 3]
    stride = max(1, len(old) // _OLDER)
    entries = (grimoire.episodes.items.get(sample.episode) for sample in grimoire.samples.newest(_ENTRIES))
    offered = (*episodes[-_RECENT:], *filter(None, entries), *old[life.state.heartbeat.tick % stride :: stride])
    pool = list({episode.number: episode for episode in offered}.values())
    sizes, regrets = sorted(abs(each.net_pnl or 0) for each in pool), sorted(each.regret for each in pool)
    now = situation(life.windows.tape.latest())

    def priority(episode: Episode) -> float:
        gain = 0.4 * episode.surprise + 0.3 * (_rank(sizes, abs(episode.net_pnl or 0)) + _rank(regrets, episode.regret))
        need = 0.4 * likeness(now, situation(episode.features)) + 0.3 * (1 if episode.regime == regime else 0.3)
        need += 0.3 * recency(estate.now_s - episode.time_s)
        return gain * need * 0.85**episode.replay_count * (2 if episode.number in residue else 1)

    ranked = sorted(pool, key=priority, reverse=True)
    batch, rest = ranked[: size - size // 5], ranked[size - size // 5 :]
    oldest = old[-1].number if old else 0
    rest.sort(key=lambda episode: (episode.number > oldest) + (episode.regime == regime))
    return batch + rest[: size // 5]


def _rank(ordered: Sequence[float], value: float) -> float:
    return bisect_left(ordered, value) / max(1, len(ordered) - 1)


def _replayed(scene: Scene, episode: Episode, pnl: float) -> Replay:
    life = scene.life
    costs = -2 * trials.terms_of(life).side_cost * episode.wanted_usd
    replay = Replay(episode.number, pnl - costs, costs, (episode.factor - 1) * pnl)
    if scene.draw() < STRESSED_SHARE:
        stresses = {
            "twice the slippage": pnl - 2 * episode.wanted_usd * life.charter.terms.slippage_ppm / PPM,
            "a candle's delay": episode.late_pnl,
        }
        if (conditions := life.state.estate.senses.conditions) and conditions.swap_gas_usd:
            stresses["five times the gas"] = pnl - 2 * 4 * conditions.swap_gas_usd
        replay.stress, replay.stressed = scene.pick(list(stresses.items()))
    return replay


def _mine(scene: Scene, entries: list[Episode]) -> None:
    from golem.core.mind.miner import mine

    life = scene.life
    if entries and life.state.mind.counts.get("samples", 0) > scene.life.state.mind.sleep.last_sample:
        past, effects = admission.past_of(life), loops.entry_effects(life)
        for find in mine(past, effects, [episode.features for episode in entries])[:_IDEAS]:
            scene.imagine(find.rule, tuple(each.number for each in entries if find.rule.fires(each.features)))
