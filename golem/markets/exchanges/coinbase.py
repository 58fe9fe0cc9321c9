"""Coinbase Exchange. Rows come newest first with the low before the open, and idle intervals are left out."""

from typing import Any

from golem.core.calendar import iso
from golem.core.candles import Candle
from golem.markets.exchanges.exchange import Exchange, Pair, Request, Ticker, number


class Coinbase(Exchange):
    name = "coinbase"
    url = "https://api.exchange.coinbase.com"
    usual_pair = "ETH-USD"
    sizes_s = (60, 300, 900, 3_600, 21_600, 86_400)
    page = 300
    requests_per_s = 8  # of the 10 allowed
    burst = 4

    def candles_request(self, pair: Pair, size_s: int, start_s: int, end_s: int) -> Request:
        query = ("granularity", size_s), ("start", iso(start_s)), ("end", iso(end_s))
        return Request(pair, f"/products/{pair}/candles", query)

    def ticker_request(self, pair: Pair) -> Request:
        return Request(pair, f"/products/{pair}/ticker")

    def read_candles(self, body: Any) -> list[Candle]:
        return [
            Candle(int(time_s), *map(number, (open_, high, low, close, volume)))
            for time_s, low, high, open_, close, volume, *_ in body
        ]

    def read_ticker(self, body: Any) -> Ticker:
        return Ticker(number(body["bid"]), number(body["ask"]), f"{body.get('trade_id')} {body.get('time')}")

    def error_in(self, body: dict[str, Any]) -> str | None:
        return str(body["message"]) if "message" in body else None

    def means_unknown_pair(self, error: str) -> bool:
        return error.replace(" ", "").lower() == "notfound" or "delisted" in error
