"""Keeping a lineage's record as it lives. It is reviewed once a market day, and when money or knowledge moves."""

from collections.abc import Sequence
from datetime import timedelta
from math import inf
from operator import lt
from typing import Final

from golem.core.calendar import DAY_S, WEEK_S, moment
from golem.core.clade.kin import lineage_of
from golem.core.events.reputation import ReputationChanged
from golem.core.life import Life
from golem.core.mind.entries import Entry
from golem.core.money import MICROS
from golem.core.reputation import milestones
from golem.core.reputation.record import Record, Testimony, Witnessed
from golem.core.reputation.standing import VERIFIED_PROFIT_USD, score_and_tier, sharing_belief

_LADDERS: Final = (
    milestones.ACTIVE_DAYS,
    milestones.CLEAN_DAYS,
    milestones.MANAGED_USD,
    milestones.PROFITABLE_EXITS,
    milestones.PROFITABLE_MONTHS,
)


def review(life: Life) -> None:
    if life.charter.plain:
        return
    estate = life.state.estate
    record, nav = estate.record, estate.performance.nav
    had_profit = record.profit_usd >= VERIFIED_PROFIT_USD
    record.profit_usd = nav - estate.book.net_deposits_micros / MICROS
    if estate.now_s >= record.month_ends_s:
        _close_month(record, estate.performance.growth, estate.now_s)
    while record.active_s >= (record.weeks + 1) * WEEK_S:
        _close_week(record, life.witnessed)
    measures = record.active_s / DAY_S, record.clean_s / DAY_S, nav, record.profitable_exits, record.profitable_months
    # On daily candles every tick has a review, so the ladders are walked only when a rung is within reach.
    has_climbed = not all(map(lt, measures, life.next_rungs or measures)) and _climb(life, measures)
    if has_climbed or had_profit is not (record.profit_usd >= VERIFIED_PROFIT_USD):
        announce(life)


def _climb(life: Life, measures: Sequence[float]) -> bool:
    """Returns whether it earned anything."""
    earned, now_s = life.state.estate.record.earned, life.state.estate.now_s
    before = len(earned)
    if not earned:  # there is no review before both
        earned["registered"] = earned["first_deposit"] = now_s
    for reached, rungs in zip(measures, _LADDERS, strict=True):
        earned.update({name: now_s for level, name in rungs if reached >= level and name not in earned})
    life.next_rungs = [next((level for level, name in rungs if name not in earned), inf) for rungs in _LADDERS]
    return len(earned) > before


def announce(life: Life) -> None:
    """Tell of the score and tier if either has moved, as a privacy setting or a witness can make them."""
    record = life.state.estate.record
    if (standing := score_and_tier(record, life.privacy, life.witnessed)) != record.told:
        life.emit(ReputationChanged(*standing, previous_tier=record.told[1]))
        record.told = standing


def earn(life: Life, name: str) -> None:
    estate = life.state.estate
    if not life.charter.plain and name not in estate.record.earned:
        review(life)
        estate.record.earned[name] = estate.now_s
        announce(life)


def note_exit(life: Life, pnl_micros: int) -> None:
    """One order to sell is one exit, however many fills it took and lots it closed."""
    if life.charter.plain:
        return
    estate = life.state.estate
    estate.record.trading.add(pnl_micros > 0, pnl_micros < 0)
    if pnl_micros > 0:
        estate.record.profitable_exits += 1
        if estate.record.profitable_exits <= milestones.PROFITABLE_EXITS[-1][0]:  # later ones move no score or tier
            review(life)
            announce(life)


def note_violation(life: Life) -> None:
    """The cage refused an entry outright, or a loss limit tripped."""
    review(life)  # the clean days up to this one stand
    record = life.state.estate.record
    record.violated_at_s, record.week_violated = record.active_s, True


def testify(life: Life, entry: Entry, seen: Witnessed) -> None:
    """Credit the sibling that an entry came from. Lethe's authors have no names."""
    if entry.provenance == "clade":
        life.changes.testimony.append(Testimony(lineage_of(entry.source_golem), life.charter.name, seen))


def _close_week(record: Record, witnessed: Witnessed) -> None:
    record.sharing = sharing_belief(record, witnessed)
    record.heard = max(record.heard[0], witnessed.confirmed), max(record.heard[1], witnessed.contradicted)
    for belief in (record.trading, record.conduct, record.sharing):
        belief.shrink()
    record.conduct.add(not record.week_violated, record.week_violated)
    record.weeks, record.week_violated = record.weeks + 1, False


def _close_month(record: Record, growth: float, now_s: int) -> None:
    """A calendar month counts only if the lineage was there for its first week, and for that of the next."""
    today, opened = moment(now_s - now_s % DAY_S), record.month_open
    gained = opened is not None and growth > opened and now_s < record.month_ends_s + WEEK_S
    record.profitable_months = record.profitable_months + 1 if gained else 0
    record.month_open = growth if today.day <= 7 else None
    record.month_ends_s = int((today.replace(day=28) + timedelta(days=4)).replace(day=1).timestamp())
