"""A made-up market behind Binance's two routes, on loopback. Golems reach it as they would the exchange."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Final, Self
from urllib.parse import parse_qsl, urlsplit

from golem.control.stack.processes import LOOPBACK
from golem.core.calendar import MINUTE_S
from golem.markets.synthetic import SyntheticFeed

MARKET: Final = "binance:ETH-USDC"
_FEED: Final = SyntheticFeed(0, MINUTE_S)


class Exchange(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.url = f"http://{LOOPBACK}:{self.server_port}"
        self.requests = 0

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *failure: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Exchange

    def do_GET(self) -> None:
        self.server.requests += 1
        asked = dict(parse_qsl(urlsplit(self.path).query))
        body = json.dumps(_klines(asked) if "interval" in asked else _ticker()).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def _klines(asked: dict[str, str]) -> list[list[float]]:
    start_s, end_s = int(asked["startTime"]) // 1_000, min(int(asked["endTime"]) // 1_000, int(time.time()))
    return [[1_000 * candle.time_s, *candle[1:]] for candle in _FEED.candles(start_s, end_s)]


def _ticker() -> dict[str, float]:
    price = _FEED.quote(int(time.time()))
    return {"bidPrice": price - 0.01, "askPrice": price + 0.01}
