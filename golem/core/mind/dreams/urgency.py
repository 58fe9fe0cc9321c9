"""When a Golem dreams, and on what budget."""

from typing import Final

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.life import Life
from golem.core.mind.counsel import affordable_micros
from golem.core.mind.dreams.manners import CORE_MICROS as CORE_MICROS
from golem.core.mind.dreams.manners import MANNERS as MANNERS
from golem.core.mind.dreams.manners import MONTH_MICROS as MONTH_MICROS
from golem.core.mind.dreams.manners import NIGHT_MICROS as NIGHT_MICROS
from golem.core.mind.dreams.manners import NIGHT_S as NIGHT_S
from golem.core.mind.dreams.manners import NIGHT_START_S as NIGHT_START_S
from golem.core.mind.dreams.manners import Manner as Manner
from golem.core.mind.dreams.manners import night_of as night_of
from golem.core.mortality.billing import projected_life_hours
from golem.core.mortality.credit import SHARES_PCT
from golem.core.tiers import Severity

LEAST_EPISODES: Final = 50
LEAST_REST_S: Final = 4 * HOUR_S
_MONTH_S: Final = 30 * DAY_S
_LEAST_LLM_SHARE: Final = 0.15
_SHORT_LIFE_HOURS: Final = 72


def urgency_of(life: Life) -> float:
    state, episodes, growth = life.state, life.windows.grimoire.episodes, life.windows.hourly_growth.points
    sleep = state.mind.sleep
    latest = episodes.newest(20)
    unreplayed = episodes.newest(min(LEAST_EPISODES, state.mind.counts.get("episodes", 0) - sleep.last_episode))
    day_ago = growth[-min(25, len(growth))] if growth else 0.0
    terms = (
        (0.20, sum(episode.surprise for episode in latest) / max(1, len(latest))),
        (0.25, len(unreplayed) / LEAST_EPISODES),
        (0.15, sum(max(0.0, episode.pad[1]) for episode in unreplayed) / max(1, len(unreplayed))),
        (0.10, (1 - state.estate.performance.growth / day_ago) / 0.05 if day_ago else 0.0),
        (0.10, 1 - state.vitality.fitness.value),
        (0.20, (state.estate.now_s - (sleep.last_s or state.identity.born_s)) / DAY_S),
    )
    return sum(weight * max(0.0, min(1.0, term)) for weight, term in terms)


def trigger(life: Life) -> str | None:
    """Why a dream should start at the end of this tick, if one should."""
    state = life.state
    sleep, now_s = state.mind.sleep, state.estate.now_s
    curated = state.mind.curated_tick == state.heartbeat.tick
    if curated:
        sleep.urgency = urgency_of(life)
    if sleep.commanded:
        reason = "the owner asked"
    elif sleep.last_s is not None and now_s < sleep.last_s + LEAST_REST_S:
        return None
    elif night_of(now_s) > sleep.night and (now_s - NIGHT_START_S) % DAY_S < max(NIGHT_S, life.charter.market.candle_s):
        reason = "the sleep window"
    elif curated and sleep.urgency >= _threshold(life):
        reason = "urgency"
    else:
        return None
    alarmed = any(firing.severity is Severity.HIGH for firing in state.heartbeat.firings)
    return None if alarmed or state.estate.book.orders or state.estate.book.exit or obstacle(life) else reason


def obstacle(life: Life) -> str | None:
    """What stands in the way of any dream, and will not pass in a tick or two."""
    state, credit = life.state, life.state.credit
    if not life.charter.faculties.dreams:
        return "its dreams are switched off"
    if (count := state.mind.counts.get("episodes", 0)) < LEAST_EPISODES:
        return f"it has {count} of the {LEAST_EPISODES} episodes that a dream needs"
    if state.vitality.phase not in MANNERS:
        return "it is in the terminal phase"
    whole = (credit.funded - credit.reserve) * SHARES_PCT["llm"] / 100
    if life.charter.mortality.metered and credit.partitions["llm"].remaining < _LEAST_LLM_SHARE * whole:
        return "too little of its credit for thinking is left"
    return None if budget_micros(life) > 0 else "its budget for the day, the night or the month is spent"


def budget_micros(life: Life) -> int:
    state = life.state
    sleep, habits, now_s = state.mind.sleep, state.mind.habits, state.estate.now_s
    if habits.dream_month != now_s // _MONTH_S:
        habits.dream_month, habits.dream_month_micros = now_s // _MONTH_S, 0
    tonight = sleep.night_micros if night_of(sleep.last_s or 0) == night_of(now_s) else 0
    cycle = MANNERS[state.vitality.phase].hardened_micros if life.charter.dreams == "hardened" else CORE_MICROS
    return min(cycle, NIGHT_MICROS - tonight, MONTH_MICROS - habits.dream_month_micros, affordable_micros(life))


def _threshold(life: Life) -> float:
    manner, hours = MANNERS.get(life.state.vitality.phase), projected_life_hours(life.state)
    hurried = hours is not None and hours < _SHORT_LIFE_HOURS and not life.charter.mortality.immortal
    return manner.threshold / (2 if hurried else 1) if manner else float("inf")
