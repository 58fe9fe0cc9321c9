"""The limits themselves. Ratios are fractions, and None means no limit."""

from dataclasses import dataclass, fields
from typing import Final

from golem.core import bounds
from golem.core.calendar import DAY_S, HOUR_S
from golem.core.errors import BadInput
from golem.core.trading.declarations import Parameter


@dataclass(slots=True)
class Limits:
    max_position_share: float | None = 1.0
    max_trade_usd: float | None = None
    max_daily_usd: float | None = None
    max_daily_navs: float | None = 10.0
    max_trades_per_day: float | None = None
    max_rebalances_per_day: float | None = 24.0
    min_rebalance_hours: float | None = 1.0
    stop_loss_pct: float | None = 0.10
    daily_loss_pct: float | None = 0.10
    max_drawdown_pct: float | None = 0.13
    lineage_loss_pct: float | None = None
    max_slippage_pct: float | None = 0.005
    max_position_usd: float | None = None
    max_impermanent_loss_pct: float | None = None


LIMIT_NAMES: Final = tuple(limit.name for limit in fields(Limits))


def no_limits() -> Limits:
    return Limits(**dict.fromkeys(LIMIT_NAMES))


def parse_limit(name: str, given: object) -> float | None:
    if name not in LIMIT_NAMES:
        raise BadInput(f"There is no limit named {name[:40]!r}. The limits are {', '.join(LIMIT_NAMES)}.")
    if given is False or str(given).strip().lower() in ("none", "off"):
        return None
    is_fraction = name.endswith(("_pct", "_share"))
    allowed = Parameter(0.0, 0.0001, 1) if is_fraction else Parameter(0.0, 0, bounds.AMOUNT_USD)
    return float(allowed.accept(name, given))


def wait_before_s(name: str, old: float | None, new: float | None) -> int:
    """Tightening is immediate. Loosening waits, so that a moment's panic or a stolen token can be undone."""
    if old is None or (new is not None and (new >= old if name.startswith("min_") else new <= old)):
        return 0
    return DAY_S if name == "max_drawdown_pct" else HOUR_S
