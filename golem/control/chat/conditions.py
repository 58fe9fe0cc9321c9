"""The alerts that a Golem's state calls for. Each fires once, and re-arms only when it has plainly cleared."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from golem.control.chat.news import Mark
from golem.control.chat.rules import Alert
from golem.control.stack.vigil import SILENCE_S
from golem.core.calendar import DAY_S, HOUR_S, duration_text
from golem.core.mind.consultation import PATIENCE_S
from golem.core.money import dollars, to_usd
from golem.core.mortality.billing import projected_life_hours
from golem.core.payloads import Stage
from golem.core.state import nav_micros
from golem.store.lineages import Lineage, StoredGolem

LIFE_HOURS: Final = (24, 6)
DRAWDOWN: Final = 0.10
SPEND: Final = 0.80
MISSED_TICKS: Final = 3
CLADE_LOST_S: Final = HOUR_S
MILESTONES_PCT: Final = (5, 10, 25, 50, 100, 200, 500, -5, -10, -25, -50)


@dataclass(frozen=True, slots=True)
class Sight:
    lineage: Lineage
    golem: StoredGolem
    clade_lost: bool
    now: float
    settled: bool  # False just after a start, while the worker may still be on its way


@dataclass(frozen=True, slots=True)
class Condition:
    rule: str
    holds: bool
    cleared: bool
    words: str
    level: object = ""
    all_clear: str | None = None


def alerts_of(mark: Mark, sight: Sight) -> list[Alert]:
    golem_id, state = sight.golem.head.golem_id, sight.golem.state
    if sight.lineage.ended:
        return []
    mark.clade_lost_at = (mark.clade_lost_at or sight.now) if sight.clade_lost else None
    conditions = [_silence(sight), *_clade(mark, sight)]
    if state.heartbeat.tick and not state.death:
        conditions += [*_life(sight), *_money(sight)]
    found: dict[str, Alert] = {}  # of a rule's levels passed at once, only the furthest is told
    for condition in conditions:
        key = f"{condition.rule} {condition.level}".strip()
        if condition.holds and key not in mark.raised:
            mark.raised.append(key)
            found[condition.rule] = Alert(condition.rule, golem_id, condition.words, condition.rule == "milestones")
        elif condition.cleared and key in mark.raised:
            mark.raised.remove(key)
            if condition.all_clear:
                found[condition.rule] = Alert(condition.rule, golem_id, condition.all_clear, routine=True)
    return list(found.values())


def _silence(sight: Sight) -> Condition:
    """A paused or dreaming Golem does not tick, but it must still watch its stops."""
    state, pace = sight.golem.state, sight.lineage.pace
    quiet_s, allowed_s = sight.now - sight.golem.committed_at, SILENCE_S + (MISSED_TICKS / pace if pace else 0)
    words = "It has done nothing for {}, so its stops are not watched."
    if state.stage is Stage.ACTIVE and not sight.lineage.charter.market.is_replay:
        quiet_s = sight.now - max(state.heartbeat.last_tick_s or 0, state.stage_since_s)
        allowed_s, words = MISSED_TICKS * state.heartbeat.interval_s, "It has not ticked for {}."
        has_just_committed = abs(sight.now - sight.golem.committed_at) < state.heartbeat.interval_s
        if state.mind.counsel.review_due or has_just_committed:  # a review holds the tick back for two questions
            allowed_s += 2 * PATIENCE_S
    cause = sight.golem.trouble or "Is the worker running? golem doctor will tell."
    silent = quiet_s > allowed_s
    told = f"{words.format(duration_text(quiet_s))} {cause}"
    return Condition("silence", silent and sight.settled, not silent, told, all_clear="It is running again.")


def _clade(mark: Mark, sight: Sight) -> Iterator[Condition]:
    lost_s = sight.now - (mark.clade_lost_at or sight.now)
    words = f"Styx, and so its siblings, have been out of reach for {duration_text(lost_s)}. It trades on."
    yield Condition("clade", lost_s >= CLADE_LOST_S, not sight.clade_lost, words)


def _life(sight: Sight) -> Iterator[Condition]:
    hours = projected_life_hours(sight.golem.state)
    if hours is not None and not sight.lineage.charter.mortality.immortal:
        words = f"Its credit will last about {duration_text(hours * HOUR_S)}. golem top-up adds more."
        for level in LIFE_HOURS:
            yield Condition("life", hours < level, hours > 1.25 * level, words, level)


def _money(sight: Sight) -> Iterator[Condition]:
    estate, cap = sight.golem.state.estate, sight.lineage.charter.daily_cap_micros
    record, capital = estate.performance, dollars(to_usd(nav_micros(estate)))
    fall, return_pct = 1 - record.growth / record.peak, 100 * (record.growth - 1)
    yield Condition(
        "drawdown", fall > DRAWDOWN, fall < DRAWDOWN / 2, f"Capital is {capital}, {fall:.1%} below its peak."
    )
    spent = estate.daily.micros if estate.daily.day == estate.now_s // DAY_S else 0
    what = "Thinking and gas have" if sight.lineage.charter.chain else "Thinking has"
    words = f"{what} cost {dollars(to_usd(spent))} today, of a daily cap of {dollars(to_usd(cap))}."
    yield Condition("spend", spent > SPEND * cap, spent <= SPEND * cap, words)
    for level in MILESTONES_PCT:
        words = f"Its return has passed {level:+}%: capital is {capital}."
        yield Condition("milestones", return_pct / level >= 1, return_pct / level < 0.5, words, level)
