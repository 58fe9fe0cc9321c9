"""What the cage remembers. It passes to a successor whole, so dying lifts no limit."""

from dataclasses import dataclass, field

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.trading.cage.limits import Limits


@dataclass(slots=True)
class Spend:
    order_id: str
    time_s: int
    micros: int
    rebalance: bool


@dataclass(slots=True)
class Loosening:
    name: str
    value: float | None
    due_s: int


@dataclass(slots=True)
class Cage:
    limits: Limits
    spends: list[Spend] = field(default_factory=list)  # the last 24 hours' entries, unconfirmed ones too
    peaks: list[tuple[int, float]] = field(default_factory=list)  # (hour, growth), highest and oldest first
    drawdown_until_s: int = 0
    daily_loss_until_s: int = 0
    stake_usd: float = 0.0  # deposits, shrunk by each withdrawal in proportion, so that withdrawing is no loss
    lineage_loss_tripped: bool = False
    loosenings: list[Loosening] = field(default_factory=list)

    def is_tripped(self, now_s: int) -> bool:
        return now_s < self.drawdown_until_s or now_s < self.daily_loss_until_s

    def recent_spends(self, now_s: int) -> list[Spend]:
        return [spend for spend in self.spends if spend.time_s > now_s - DAY_S]

    def peak_of_day(self, now_s: int, growth: float) -> float:
        """Note the capital's level, and return its highest of the last 24 hours, to the hour."""
        peaks, hour = self.peaks, now_s // HOUR_S
        while peaks and peaks[-1][1] <= growth:
            peaks.pop()
        if not peaks or peaks[-1][0] != hour:
            peaks.append((hour, growth))
        while peaks[0][0] < hour - 24:
            del peaks[0]
        return peaks[0][1]
