"""Kraken. It keeps only its latest candles, reports errors under HTTP 200, and renames the pair in its reply."""

import re
from typing import Any, Final

from golem.core.calendar import MINUTE_S
from golem.core.candles import Candle
from golem.markets.exchanges.exchange import Exchange, Pair, Request, Throttled, Ticker, number

OWN_NAMES: Final = {"BTC": "XBT", "DOGE": "XDG"}


class Kraken(Exchange):
    name = "kraken"
    url = "https://api.kraken.com"
    usual_pair = "ETH-USD"
    sizes_s = (60, 300, 900, 1_800, 3_600, 14_400, 86_400)
    page = 10**9  # a request has no end: one reply holds all there is
    horizon = 720
    requests_per_s = 1
    burst = 1

    def candles_request(self, pair: Pair, size_s: int, start_s: int, end_s: int) -> Request:
        # One candle early, so that it does not matter whether `since` includes its own time.
        query = ("pair", _symbol(pair)), ("interval", size_s // MINUTE_S), ("since", max(0, start_s - size_s))
        return Request(pair, "/0/public/OHLC", query)

    def ticker_request(self, pair: Pair) -> Request:
        return Request(pair, "/0/public/Ticker", (("pair", _symbol(pair)),))

    def read_candles(self, body: Any) -> list[Candle]:
        return [
            Candle(int(time_s), *map(number, (open_, high, low, close, volume)))
            for time_s, open_, high, low, close, _vwap, volume, *_ in _only_pair(body)
        ]

    def read_ticker(self, body: Any) -> Ticker:
        ticker = _only_pair(body)
        return Ticker(number(ticker["b"][0]), number(ticker["a"][0]), str([ticker.get(key) for key in "abctv"]))

    def error_in(self, body: dict[str, Any]) -> str | None:
        errors = body.get("error") or []
        listed = map(str, errors if isinstance(errors, list) else [errors])
        return "; ".join(error for error in listed if not error.startswith("W")) or None  # W is only a warning

    def means_unknown_pair(self, error: str) -> bool:
        return "asset pair" in error

    def throttling_in(self, error: str) -> Throttled | None:
        if found := re.search(r"Rate limit|Too many requests|Throttled(?:: ?(\d{1,12}))?", error):
            return Throttled("Kraken asks for fewer requests", int(found[1]) if found[1] else None)
        return None


def _symbol(pair: Pair) -> str:
    return "".join(OWN_NAMES.get(asset, asset) for asset in pair)


def _only_pair(body: Any) -> Any:
    (found,) = (value for key, value in body["result"].items() if key != "last")
    return found
