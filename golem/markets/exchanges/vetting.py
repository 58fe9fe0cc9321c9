"""Whether a ticker can be believed. It is checked against its own last readings, and against the latest trades."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from golem.core.calendar import duration_text
from golem.core.candles import is_price
from golem.core.money import figure
from golem.markets.exchanges.client import Reading
from golem.markets.exchanges.exchange import Ticker
from golem.markets.live import Doubted, FeedUnavailable

JUMP: Final = 0.02  # a longer step between readings has to be confirmed
DRIFT: Final = 0.005  # how far trades may move from a ticker that stands still
SPREAD: Final = 0.10
MEMORY_S: Final = 90  # an older price says nothing about this one
INSIST_S: Final = 45  # after this, a moving ticker is believed for stops, whatever the candles say
STILL_S: Final = 10
FROZEN_S: Final = 300
SKEW_S: Final = 180

LastTrade = Callable[[], float | None]


@dataclass(slots=True)
class _Suspect:
    first: Reading
    price: float


class Vetter:
    """One for each pair. A reading that several Golems share counts once."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._trusted: tuple[float, float] | None = None  # a price, and when it was read
        self._suspect: _Suspect | None = None
        self._unchanged: Reading | None = None  # the first reading of the ticker as it now stands
        self._verdict: tuple[Reading, float | Doubted] | None = None

    def vet(self, reading: Reading, last_trade: LastTrade) -> float | Doubted:
        if self._verdict is None or reading.at > self._verdict[0].at:
            self._verdict = reading, self._judge(reading, last_trade)
        verdict = self._verdict[1]
        if abs(reading.skew_s) > SKEW_S and not isinstance(verdict, Doubted):
            side = "ahead of" if reading.skew_s > 0 else "behind"
            off = duration_text(abs(reading.skew_s))
            return Doubted(verdict, f"this machine's clock is {off} {side} {self._title}'s, and needs setting")
        return verdict

    def _judge(self, reading: Reading, last_trade: LastTrade) -> float | Doubted:
        price = self._middle(reading.ticker)
        if self._unchanged is None or self._unchanged.ticker != reading.ticker:
            self._unchanged = reading
        still_s = reading.at - self._unchanged.at
        trusted = self._trusted[0] if self._trusted and reading.at - self._trusted[1] <= MEMORY_S else None
        verdict: float | Doubted = price
        if trusted is None or _apart(price, trusted) > JUMP:
            verdict = self._confirm(reading, price, trusted, last_trade())
        if isinstance(verdict, Doubted):
            return verdict
        if still_s >= STILL_S:
            verdict = self._unless_frozen(reading.ticker, price, still_s, last_trade())
        if not isinstance(verdict, Doubted) or verdict.price:
            self._trusted, self._suspect = (price, reading.at), None
        return verdict

    def _middle(self, ticker: Ticker) -> float:
        """Halfway between bid and ask, which a single stray trade does not move."""
        bid, ask, _ = ticker
        if not (is_price(bid) and is_price(ask)) or _apart(bid, ask) > SPREAD:
            raise FeedUnavailable(f"{self._title} gave a bid of {bid:g} and an ask of {ask:g}, which is no price")
        return (bid + ask) / 2

    def _confirm(self, reading: Reading, price: float, trusted: float | None, traded: float | None) -> float | Doubted:
        if trusted is None and traded and _apart(price, traded) <= JUMP:
            return price
        suspect, before = self._suspect, trusted or traded
        if suspect is None or not _same_story(suspect.price, price, before):
            self._suspect = _Suspect(reading, price)
        else:
            suspect.price, moving = price, reading.ticker != suspect.first.ticker
            # In a crash the candles trail the ticker, so it is enough that they have come half the way.
            if trusted and traded and _apart(price, traded) <= max(JUMP, _apart(traded, trusted)):
                return price
            if moving and before is None:
                return price
            if moving and self._is_moving(reading) and reading.at - suspect.first.at >= INSIST_S:
                if traded is None:
                    return price
                return Doubted(price, f"{self._title} quotes {figure(price)}, but last traded at {figure(traded)}")
        jump = f" is far from {figure(before)}, and" if before else ""
        return Doubted(None, f"{self._title}'s quote of {figure(price)}{jump} is not confirmed")

    def _is_moving(self, reading: Reading) -> bool:
        return self._unchanged is not None and reading.at - self._unchanged.at < FROZEN_S

    def _unless_frozen(self, ticker: Ticker, price: float, still_s: float, traded: float | None) -> float | Doubted:
        frozen = f"{self._title}'s ticker has been frozen for {duration_text(still_s)}"
        if traded and not ticker.bid * (1 - DRIFT) <= traded <= ticker.ask * (1 + DRIFT):
            return Doubted(None, frozen)
        if still_s >= FROZEN_S:  # while trades bear it out, the market is only quiet, and a sale may use it
            return Doubted(price if traded else None, frozen)
        return price


def _apart(one: float, other: float) -> float:
    return max(one, other) / min(one, other) - 1


def _same_story(earlier: float, price: float, before: float | None) -> bool:
    """Whether two readings tell of the same move. A crash may go on falling between them."""
    if before is None:
        return _apart(earlier, price) <= SPREAD
    return (earlier < before) == (price < before)
