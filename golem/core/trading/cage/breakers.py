"""The cage's loss limits, which trip by themselves, and the owner's changes to any limit."""

from golem.core.calendar import DAY_S, HOUR_S, duration_text
from golem.core.life import Life
from golem.core.payloads import Stage
from golem.core.reputation.earning import note_violation
from golem.core.trading import staking
from golem.core.trading.book import Exit, Release
from golem.core.trading.cage.limits import wait_before_s
from golem.core.trading.cage.state import Loosening
from golem.core.trading.exits import want_exit
from golem.core.trading.stakes import POOLED
from golem.core.transitions import pause


def check_losses(life: Life) -> None:
    estate = life.state.estate
    cage, performance, now_s = estate.cage, estate.performance, estate.now_s
    limits, growth = cage.limits, performance.growth
    if cage.loosenings:
        _apply_due_loosenings(life)
    fall = limits.max_drawdown_pct
    if fall is not None and growth <= cage.peak_of_day(now_s, growth) * (1 - fall):
        cage.drawdown_until_s, cage.peaks = now_s + DAY_S, []
        life.alert("drawdown", f"Capital is {fall:.0%} or more below its 24-hour peak: no entries for 24 hours.")
        note_violation(life)
    fall = limits.daily_loss_pct
    if fall is not None and growth <= performance.day_open * (1 - fall) and now_s >= cage.daily_loss_until_s:
        cage.daily_loss_until_s = (now_s // DAY_S + 1) * DAY_S
        life.alert("daily_loss", f"Capital has lost {fall:.0%} or more today: no entries until 00:00 UTC.")
        note_violation(life)
    fall = limits.lineage_loss_pct
    if fall is not None:
        _check_lineage_loss(life, fall)
    if estate.book.stakes and (fall := limits.max_impermanent_loss_pct) is not None:
        _check_impermanent_loss(life, fall)


def _check_impermanent_loss(life: Life, fall: float) -> None:
    estate = life.state.estate
    book, closing = estate.book, estate.book.releases.get(POOLED)
    if book.pool and not (closing and closing.sells) and book.pool.impermanent_loss(estate.price or 0.0) >= fall:
        life.alert("impermanent_loss", f"The range is {fall:.0%} or more behind holding its coins, and is closed.")
        note_violation(life)
        book.opening = None
        staking.release(life, POOLED, Release("impermanent loss limit", sells=True))


def check_closing_day(life: Life) -> None:
    """A loss first seen at midnight, as any is on daily candles, has no buy left to bar. It is a breach even so."""
    estate = life.state.estate
    cage, performance = estate.cage, estate.performance
    day, fall = performance.hour * HOUR_S // DAY_S, cage.limits.daily_loss_pct
    if fall is None or estate.now_s // DAY_S != day + 1 or cage.daily_loss_until_s > day * DAY_S:
        return
    if performance.growth <= performance.day_open * (1 - fall):
        life.alert("daily_loss", f"Capital lost {fall:.0%} or more in the day that has ended. Entries go on.")
        note_violation(life)


def _check_lineage_loss(life: Life, fall: float) -> None:
    estate = life.state.estate
    breached = estate.performance.nav < estate.cage.stake_usd * (1 - fall)
    if breached and not estate.cage.lineage_loss_tripped:
        message = f"The lineage has lost {fall:.0%} of its deposits. It sells everything, and waits for golem resume."
        life.alert("lineage_loss", message, "urgent")
        note_violation(life)
        want_exit(life, Exit("lineage loss limit"))
        staking.release_all(life, "lineage loss limit")
        if life.state.stage is not Stage.PAUSED:
            pause(life)
            estate.mandate.paused_by_limit = True
    estate.cage.lineage_loss_tripped = breached


def change_limit(life: Life, name: str, value: float | None) -> str:
    cage = life.state.estate.cage
    cage.loosenings = [pending for pending in cage.loosenings if pending.name != name]
    if wait_s := wait_before_s(name, getattr(cage.limits, name), value):
        cage.loosenings.append(Loosening(name, value, life.state.estate.now_s + wait_s))
        return f"That loosens the cage, so {name} becomes {_shown(value)} in {duration_text(wait_s)} of market time."
    setattr(cage.limits, name, value)
    return f"{name} is now {_shown(value)}."


def _apply_due_loosenings(life: Life) -> None:
    cage = life.state.estate.cage
    for due in [pending for pending in cage.loosenings if pending.due_s <= life.state.estate.now_s]:
        setattr(cage.limits, due.name, due.value)
        cage.loosenings.remove(due)
        life.alert("limit", f"{due.name} is now {_shown(due.value)}.", "info")


def _shown(value: float | None) -> str:
    return "off" if value is None else f"{value:g}"
