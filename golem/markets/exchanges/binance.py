"""Binance's spot market, through its host for market data alone. Times are in milliseconds."""

from typing import Any

from golem.core.calendar import timeframe_text
from golem.core.candles import Candle
from golem.markets.exchanges.exchange import Exchange, Pair, Request, Ticker, number


class Binance(Exchange):
    name = "binance"
    url = "https://data-api.binance.vision"
    usual_pair = "ETH-USDC"
    sizes_s = (60, 180, 300, 900, 1_800, 3_600, 7_200, 14_400, 21_600, 28_800, 43_200, 86_400)
    page = 1_000
    requests_per_s = 20  # at a weight of 2, that is 2,400 of the 6,000 allowed a minute
    burst = 20

    def candles_request(self, pair: Pair, size_s: int, start_s: int, end_s: int) -> Request:
        what = ("symbol", "".join(pair)), ("interval", timeframe_text(size_s))
        span = ("startTime", start_s * 1_000), ("endTime", end_s * 1_000), ("limit", self.page)
        return Request(pair, "/api/v3/klines", what + span)

    def ticker_request(self, pair: Pair) -> Request:
        return Request(pair, "/api/v3/ticker/bookTicker", (("symbol", "".join(pair)),))

    def read_candles(self, body: Any) -> list[Candle]:
        return [
            Candle(int(time_ms) // 1_000, *map(number, (open_, high, low, close, volume)))
            for time_ms, open_, high, low, close, volume, *_ in body
        ]

    def read_ticker(self, body: Any) -> Ticker:
        return Ticker(number(body["bidPrice"]), number(body["askPrice"]), f"{body.get('bidQty')} {body.get('askQty')}")

    def error_in(self, body: dict[str, Any]) -> str | None:
        return f"{body.get('msg')} ({body['code']})" if "code" in body else None

    def means_unknown_pair(self, error: str) -> bool:
        return error.endswith("(-1121)")
