"""REM: what might have been, and what might come."""

from typing import Final

from golem.core.mind import admission, answers, loops, questions
from golem.core.mind.dreams import threats
from golem.core.mind.dreams.journal import Rehearsal, Replay
from golem.core.mind.dreams.scene import Scene
from golem.core.mind.dreams.threats import Threat
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.feelings import feel
from golem.core.mind.records import Episode
from golem.core.mind.rules import rule_of

CALMING: Final = 0.7  # of a replayed episode's arousal
_CROSSINGS: Final = 3
_FEAR: Final = {1: 0.8, 2: 0.5, 3: 0.3}
_WORSE: Final = 0.2  # of the capital: by this much a known gap has to grow to be news again
_IMAGINED: Final = 2


def rem(scene: Scene) -> None:
    life, dream, batch = scene.life, scene.dream, scene.batch
    proposals = scene.sitting.ask_for_rules("Imagine what would have gone better.", batch, "dream", 0.7)
    imagined = _imagined_threats(scene) if scene.has_model else None
    scene.still_asleep()
    replays = {replay.episode: replay for replay in dream.replays}
    for episode in batch:
        if replay := replays.get(episode.number):
            _weigh_alternatives(episode, replay)
        episode.pad = (episode.pad[0], CALMING * episode.pad[1], episode.pad[2])
        life.windows.grimoire.episodes.put(episode)
    scene.consider(proposals)
    _recombine(scene)
    due, held = [*threats.due(life, dream.number), *(imagined or ())], threats.holdings(life)
    dream.threats_due = len(due)
    for threat in due:
        dream.rehearsals.append(rehearsal := threats.rehearse(life, threat, held))
        if rehearsal.is_gap and not threat.id.startswith("imagined"):
            _mind_the_gap(scene, threat, rehearsal)
        if threat.tier == 3:
            life.state.mind.sleep.erosion_s = life.state.estate.now_s


def _weigh_alternatives(episode: Episode, replay: Replay) -> None:
    pnl, factor = episode.net_pnl or 0.0, episode.factor
    others = {
        "skipping it": 0.0,
        "half the size": pnl / 2,
        "the full size": pnl,
        "half as much again": 1.5 * pnl,
        "entering a candle later": (episode.late_pnl or 0.0) * factor,
    }
    better, best = max(others.items(), key=lambda other: other[1])
    if best > pnl * factor:
        replay.better = better
        replay.regret = episode.regret = best - pnl * factor


def _recombine(scene: Scene) -> None:
    """One clause from each of two rules, and the parameter values that the probes favour."""
    from golem.core.mind.miner import mine, qualifies

    life = scene.life
    past = admission.past_of(life)
    rules = [
        entry.rule
        for entry in life.windows.grimoire.on_ladder()
        if entry.rule and entry.rule.when and not entry.is_guard
    ]
    for _ in range(_CROSSINGS if len(rules) > 1 else 0):
        one, other = scene.pick(rules), scene.pick(rules)
        crossed = rule_of((scene.pick(one.when), scene.pick(other.when)), one.effect)
        if len(crossed.when) > 1 and qualifies(past, crossed):
            scene.imagine(crossed, past.cited(crossed, 3))
    if scene.dream.number % 7 == 0:
        for find in mine(past, loops.parameter_effects(life))[:1]:
            scene.imagine(find.rule)


def _mind_the_gap(scene: Scene, threat: Threat, rehearsal: Rehearsal) -> None:
    life = scene.life
    # No guard touches a savings plan or a stake, so one would be no insurance.
    estate = life.state.estate
    guard = None if estate.strategy.schedule or estate.book.stakes else threats.guard_against(life, threat)
    if guard:
        scene.consider([Proposal(guard, Source.DREAM, "dream", f"In case {threat.description}.", is_guard=True)])
    gaps = life.state.mind.habits.gaps
    if (
        rehearsal.impact_severity >= gaps.get(threat.id, -_WORSE) + _WORSE
    ):  # a nightly fright would shrink each dawn's entries
        gaps[threat.id] = rehearsal.impact_severity
        feel(life, "threat", _FEAR[threat.tier])
        if guard is None:
            loss = f"you would lose {rehearsal.impact_severity:.0%} of the capital, beyond the drawdown limit"
            life.alert(
                "threat",
                f"Rehearsed in a dream: if {threat.description}, {loss}. Only a smaller position helps.",
                "info",
            )


def _imagined_threats(scene: Scene) -> list[Threat] | None:
    def read(text: str) -> list[Threat]:
        found = []
        for place, given in enumerate(answers.listed(answers.parsed(text, "threats")["threats"], "threats", _IMAGINED)):
            each = answers.fields(given, "a threat", ("description", "fall_pct", "speed"))
            fall = answers.number(each["fall_pct"], "fall_pct", 1, 99) / 100
            sudden = answers.choice(each["speed"], "speed", ("sudden", "gradual")) == "sudden"
            path = ((1 - fall, 1 - fall, 1 - fall),) if sudden else threats.slide(fall, 5)
            found.append(Threat(f"imagined-{place + 1}", 2, answers.prose(each["description"], "description"), path))
        return found

    life = scene.life
    task = (
        f'Imagine up to {_IMAGINED} ways in which the price could fall. Answer {{"threats": [{{"description", '
        '"fall_pct": 1 to 99, "speed": "sudden" or "gradual"}]}.'
    )
    question = questions.worded(task, asset=life.charter.market.asset, regime=life.state.estate.senses.regime.label)
    fall = {"type": "integer", "minimum": 1, "maximum": 99}
    threat = questions.shape(
        description=questions.text(120), fall_pct=fall, speed=questions.one_of(("sudden", "gradual"))
    )
    shape = questions.shape(threats=questions.some(threat, _IMAGINED))
    return scene.sitting.ask("threats", question, shape, read, temperature=0.7)
