"""What differs between exchanges: routes, limits and the shape of replies."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from golem.core.calendar import timeframe_text
from golem.core.candles import Candle
from golem.core.errors import BadInput
from golem.markets.live import FeedUnavailable


class UnknownPair(FeedUnavailable):
    """The exchange does not list the pair, or no longer does."""


class Throttled(FeedUnavailable):
    """The exchange wants fewer requests, and may say from when."""

    def __init__(self, message: str, until_s: float | None = None) -> None:
        super().__init__(message)
        self.until_s = until_s


class Pair(NamedTuple):
    base: str
    quote: str

    def __str__(self) -> str:
        return f"{self.base}-{self.quote}"


class Request(NamedTuple):
    pair: Pair
    path: str
    query: tuple[tuple[str, str | int], ...] = ()


class Ticker(NamedTuple):
    bid: float
    ask: float
    activity: str  # sizes and counts, which move on a live ticker even while the price stands still


class Exchange(ABC):
    """The readers may raise whatever a misshapen reply causes. The client makes that an outage."""

    name: ClassVar[str]
    url: ClassVar[str]
    usual_pair: ClassVar[str]
    sizes_s: ClassVar[tuple[int, ...]]
    page: ClassVar[int]  # candles that one request may span
    horizon: ClassVar[int | None] = None  # how many of the latest candles exist, if not all
    requests_per_s: ClassVar[float]
    burst: ClassVar[int]

    @property
    def title(self) -> str:
        return self.name.capitalize()

    @property
    def url_variable(self) -> str:
        return f"GOLEM_{self.name.upper()}_URL"

    def source_s(self, candle_s: int) -> int:
        """The longest of its own candles that those of `candle_s` can be merged from."""
        if not (fitting := [size_s for size_s in self.sizes_s if candle_s % size_s == 0]):
            raise BadInput(
                f"{self.title}'s candles cannot make {timeframe_text(candle_s)} ones. Use a whole number of minutes."
            )
        return max(fitting)

    @abstractmethod
    def candles_request(self, pair: Pair, size_s: int, start_s: int, end_s: int) -> Request: ...

    @abstractmethod
    def ticker_request(self, pair: Pair) -> Request: ...

    @abstractmethod
    def read_candles(self, body: Any) -> list[Candle]: ...

    @abstractmethod
    def read_ticker(self, body: Any) -> Ticker: ...

    @abstractmethod
    def error_in(self, body: dict[str, Any]) -> str | None:
        """The exchange's own words for what went wrong, if anything did."""

    @abstractmethod
    def means_unknown_pair(self, error: str) -> bool: ...

    def throttling_in(self, error: str) -> Throttled | None:
        """For an exchange that says so in the body, rather than with HTTP 429."""
        return None


def number(value: Any) -> float:
    """An empty price spoils its own row, and not the whole reply."""
    return float("nan") if value in (None, "") else float(value)
