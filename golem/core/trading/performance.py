"""The lineage's running record. Deposits and withdrawals are never profit."""

from dataclasses import dataclass, field, replace
from math import sqrt

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.money import MICROS, UNITS
from golem.core.trading.book import Book
from golem.core.windows import Windows


@dataclass(slots=True)
class Moments:
    """A running mean and variance (Welford's method)."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    def add(self, point: float) -> None:
        self.count += 1
        step = point - self.mean
        self.mean += step / self.count
        self.squares += step * (point - self.mean)

    @property
    def sharpe(self) -> float | None:
        """Of daily returns, for a year of 365 days and no risk-free rate."""
        if self.count < 2 or self.squares <= 0:
            return None
        return self.mean / sqrt(self.squares / (self.count - 1)) * sqrt(365)


@dataclass(slots=True)
class Performance:
    first_price: float | None = None
    nav: float = 0.0
    growth: float = 1.0  # what a dollar put in at the start is worth now
    growth_per_dollar: float = 0.0
    peak: float = 1.0
    max_drawdown: float = 0.0
    hour: int = 0
    day_open: float = 1.0
    daily_returns: Moments = field(default_factory=Moments)
    candles: int = 0
    buys: int = 0
    sells: int = 0
    fee_micros: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # signals, by reason
    clipped: dict[str, int] = field(default_factory=dict)

    def mark(self, book: Book, price: float) -> None:
        nav = book.cash_micros / MICROS
        if book.positions:
            for position in book.positions.values():
                nav += position.units / UNITS * price
        if book.stakes:
            nav += book.staked_micros(price) / MICROS
        self.nav = nav
        if self.growth_per_dollar:
            growth = self.growth = nav * self.growth_per_dollar
            if growth > self.peak:
                self.peak = growth
            elif 1 - growth / self.peak > self.max_drawdown:
                self.max_drawdown = 1 - growth / self.peak

    def buy_and_hold_pct(self, price: float | None) -> float:
        """From the first open to `price`, with no costs."""
        return 100 * (price / self.first_price - 1) if price and self.first_price else 0.0

    def sharpe_to_date(self, now_s: int) -> float | None:
        """With the day that is still open. Under a week of returns says nothing."""
        returns = replace(self.daily_returns)
        if self.day_open and (now_s % DAY_S or self.growth != self.day_open):
            returns.add(self.growth / self.day_open - 1)
        return returns.sharpe if returns.count >= 7 else None

    def rebase(self, flow_usd: float) -> None:
        """After the owner moves cash, the same growth stands for a different number of dollars."""
        self.nav += flow_usd
        self.growth_per_dollar = self.growth / self.nav if self.nav >= 1 / MICROS else 0.0

    def close_hours(self, now_s: int, book: Book, windows: Windows) -> None:
        """Record the hours, and the day, that ended by `now_s`."""
        hour, last = now_s // HOUR_S, self.hour
        profit = self.nav - book.net_deposits_micros / MICROS
        for _ in range(min(hour - last, windows.hourly_profit.capacity)):
            windows.hourly_profit.add(profit)
            windows.hourly_growth.add(self.growth)
        if now_s // DAY_S > last * HOUR_S // DAY_S:
            self.daily_returns.add(self.growth / self.day_open - 1 if self.day_open else 0.0)
            self.day_open = self.growth
        self.hour = hour
