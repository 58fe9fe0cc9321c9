"""The rules that an entry must pass. Each says how much it allows; exits answer to none of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from golem.core.calendar import HOUR_S
from golem.core.money import share_of, to_micros
from golem.core.trading.cage.state import Cage, Spend


@dataclass(frozen=True, slots=True)
class Proposal:
    now_s: int
    asset_allowed: bool
    scheduled: bool
    rebalance: bool
    nav_micros: int
    exposure_micros: int  # held, plus entries on their way
    recent: list[Spend]

    @property
    def spent_micros(self) -> int:
        return sum(spend.micros for spend in self.recent)


def allowed_asset(cage: Cage, entry: Proposal) -> int | None:
    return None if entry.asset_allowed else 0


def daily_loss(cage: Cage, entry: Proposal) -> int | None:
    return 0 if entry.now_s < cage.daily_loss_until_s and not entry.scheduled else None


def drawdown(cage: Cage, entry: Proposal) -> int | None:
    return 0 if entry.now_s < cage.drawdown_until_s and not entry.scheduled else None


def trade_rate(cage: Cage, entry: Proposal) -> int | None:
    most = cage.limits.max_trades_per_day
    return 0 if most is not None and len(entry.recent) + 1 > most else None


def rebalance_rate(cage: Cage, entry: Proposal) -> int | None:
    if not entry.rebalance:
        return None
    most, gap_hours = cage.limits.max_rebalances_per_day, cage.limits.min_rebalance_hours or 0
    times = [spend.time_s for spend in entry.recent if spend.rebalance]
    too_soon = bool(times) and entry.now_s - times[-1] < gap_hours * HOUR_S
    return 0 if too_soon or (most is not None and len(times) + 1 > most) else None


def position_share(cage: Cage, entry: Proposal) -> int | None:
    share = cage.limits.max_position_share
    return None if share is None else share_of(entry.nav_micros, share) - entry.exposure_micros


def position_size(cage: Cage, entry: Proposal) -> int | None:
    most = cage.limits.max_position_usd
    return None if most is None else to_micros(most) - entry.exposure_micros


def trade_size(cage: Cage, entry: Proposal) -> int | None:
    most = cage.limits.max_trade_usd
    return None if most is None else to_micros(most)


def daily_spend(cage: Cage, entry: Proposal) -> int | None:
    most = cage.limits.max_daily_usd
    return None if most is None else to_micros(most) - entry.spent_micros


def daily_turnover(cage: Cage, entry: Proposal) -> int | None:
    navs = cage.limits.max_daily_navs
    return None if navs is None else share_of(entry.nav_micros, navs) - entry.spent_micros


RULES: Final[dict[str, Callable[[Cage, Proposal], int | None]]] = {
    "the asset is not on the allow-list": allowed_asset,
    "the daily loss limit": daily_loss,
    "the drawdown limit": drawdown,
    "the limit on trades a day": trade_rate,
    "the limit on rebalancing": rebalance_rate,
    "the limit on position size": position_share,
    "the dollar limit on a position": position_size,
    "the limit on one trade": trade_size,
    "the limit on a day's spending": daily_spend,
    "the limit on a day's turnover": daily_turnover,
}


def permit(cage: Cage, entry: Proposal, wanted_micros: int) -> tuple[int, str | None]:
    """How much of an entry may go ahead, and the rule that cut it down most, if any did."""
    allowed, binding = wanted_micros, None
    for reason, rule in RULES.items():
        if (most := rule(cage, entry)) is not None and max(most, 0) < allowed:
            allowed, binding = max(most, 0), reason
    return allowed, binding
