"""Loopback copies of three exchanges' public APIs, with their limits and errors, on a clock that a test winds."""

import json
import sys
import threading
from collections import deque
from datetime import UTC, datetime
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from golem.markets.exchanges.client import Client
from golem.markets.exchanges.feed import ExchangeFeed, Link, Patience
from golem.markets.exchanges.listing import parse_listing
from golem.markets.exchanges.pacing import Clocks

HOUR = 3_600
MONDAY = 1_672_617_600  # 2023-01-02T00:00:00Z
UNHURRIED = Patience(30, 30)  # so that a busy test machine is not a slow exchange


class Server:
    """`price` maps a time to the true price. The attributes below it are the faults."""

    def __init__(self, now_s=MONDAY):
        self.now_s = now_s
        self.price = lambda time_s: 2000.0
        self.hourly = None  # by time: (open, high, low, close, volume), in place of those that `price` gives
        self.listed_s = 0
        self.missing = set()
        self.broken = {}  # by route: (status, body, headers), or "drop" to hang up
        self.replies_left = None  # of candles, before that route breaks
        self.frozen = {}  # by route: the time at which it stopped
        self.prints = []  # what the next tickers say instead of the truth
        self.zeros = False
        self.skew_s = 0  # of the machine that asks
        self.answering = threading.Event()
        self.answering.set()
        self.requests, self.refused = [], 0
        self._recent = deque()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.exchange = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.answering.set()
        self._http.shutdown()
        self._http.server_close()

    def local_s(self):
        return self.now_s + self.skew_s

    def sleep(self, seconds):
        self.now_s += seconds

    def link(self, patience=UNHURRIED):
        clocks = Clocks(self.local_s, lambda: self.now_s, self.sleep)
        return Link(Client(parse_listing(self.market).exchange, self.url, clocks), patience)

    def feed(self, candle_s=HOUR, link=None):
        return ExchangeFeed(link or self.link(), parse_listing(self.market).pair, candle_s)

    def fail(self, how, routes=("candles", "ticker")):
        self.broken = dict.fromkeys(routes, how)

    def answer(self, path, query):
        route = self.routes.get(path.split("/")[-1] if path.startswith("/products/") else path)
        self.requests.append((self.now_s, route, query))
        self.answering.wait(30)
        while self._recent and self._recent[0] <= self.now_s - self.window_s + 0.05:
            self._recent.popleft()
        self._recent.append(self.now_s)
        if len(self._recent) > self.allowed:
            self.refused += 1
            return self.throttle(1)
        if route == "candles" and self.replies_left is not None:
            self.replies_left -= 1
            if self.replies_left < 0:
                return 502, b"<html>Bad gateway</html>", {}
        if route in self.broken:
            return self.broken[route]
        if route is None:
            return 404, b"", {}
        if not self.knows(path, query):
            return self.unknown
        now_s = int(self.frozen.get(route, self.now_s))
        if route == "candles":
            return self.candles(query, now_s)
        price = 0 if self.zeros else self.prints.pop(0) if self.prints else self.price(now_s)
        return 200, self.ticker(f"{price * 0.9999:.10f}", f"{price * 1.0001:.10f}", now_s), {}

    def rows(self, size_s, start_s, end_s, now_s):
        """Oldest first, ending on the one that is still forming."""
        start_s = max(start_s, self.listed_s)
        for time_s in range(start_s + -start_s % size_s, min(end_s, now_s) + 1, size_s):
            if size_s == HOUR and self.hourly is not None:
                row = self.hourly.get(time_s)
            else:
                first, last = self.price(time_s), self.price(min(now_s, time_s + size_s - 1))
                row = first, max(first, last) + 1, min(first, last) - 1, last, 5.0
            if row and time_s not in self.missing:
                yield (time_s, 0, 0, 0, 0, 0) if self.zeros else (time_s, *row)


class Coinbase(Server):
    market, allowed, window_s = "coinbase:ETH-USD", 15, 1
    routes = {"candles": "candles", "ticker": "ticker"}  # noqa: RUF012
    unknown = 404, {"message": "NotFound"}, {}

    def knows(self, path, query):
        return path.split("/")[2] == "ETH-USD"

    def throttle(self, seconds):
        return 429, {"message": "Public rate limit exceeded"}, {"Retry-After": str(seconds)}

    def candles(self, query, now_s):
        size_s = int(query["granularity"])
        start_s, end_s = (int(datetime.fromisoformat(query[key]).timestamp()) for key in ("start", "end"))
        if size_s not in (60, 300, 900, 3600, 21600, 86400):
            return 400, {"message": "Unsupported granularity"}, {}
        if (end_s - start_s) // size_s + 1 > 300:
            return 400, {"message": "granularity too small for the requested time range"}, {}
        rows = self.rows(size_s, start_s, end_s, now_s)
        return 200, [[t, low, high, first, last, volume] for t, first, high, low, last, volume in rows][::-1], {}

    def ticker(self, bid, ask, now_s):
        time = datetime.fromtimestamp(now_s, UTC).isoformat()
        return {"trade_id": now_s, "price": bid, "size": "0.1", "time": time, "bid": bid, "ask": ask, "volume": "9"}


class Kraken(Server):
    market, allowed, window_s = "kraken:ETH-USD", 1, 1
    routes = {"/0/public/OHLC": "candles", "/0/public/Ticker": "ticker"}  # noqa: RUF012
    unknown = 200, {"error": ["EQuery:Unknown asset pair"]}, {}

    def knows(self, path, query):
        return query["pair"] in ("ETHUSD", "XBTUSD")

    def throttle(self, seconds):
        return 200, {"error": [f"EService: Throttled: {int(self.now_s + seconds)}"]}, {}

    def candles(self, query, now_s):
        if int(query["interval"]) not in (1, 5, 15, 30, 60, 240, 1440, 10080, 21600):
            return 200, {"error": ["EGeneral:Invalid arguments"]}, {}
        size_s = 60 * int(query["interval"])
        start_s = max(int(query["since"]) + 1, now_s - now_s % size_s - 719 * size_s)
        rows = [[t, *map(str, row[:4]), "1.5", str(row[4]), 7] for t, *row in self.rows(size_s, start_s, now_s, now_s)]
        return 200, {"error": [], "result": {"XETHZUSD": rows, "last": now_s - now_s % size_s - size_s}}, {}

    def ticker(self, bid, ask, now_s):
        ticker = {"a": [ask, "1", "1.0"], "b": [bid, "2", "2.0"], "c": [bid, "0.1"], "v": ["9", "9"], "t": [now_s] * 2}
        return {"error": [], "result": {"XETHZUSD": ticker}}


class Binance(Server):
    market, allowed, window_s = "binance:ETH-USDC", 3_000, 60
    routes = {"/api/v3/klines": "candles", "/api/v3/ticker/bookTicker": "ticker"}  # noqa: RUF012
    unknown = 400, {"code": -1121, "msg": "Invalid symbol."}, {}
    intervals = "1m 3m 5m 15m 30m 1h 2h 4h 6h 8h 12h 1d"

    def knows(self, path, query):
        return query["symbol"] == "ETHUSDC"

    def throttle(self, seconds):
        return 429, {"code": -1003, "msg": "Too many requests."}, {"Retry-After": str(seconds)}

    def candles(self, query, now_s):
        if (interval := query["interval"]) not in self.intervals.split():
            return 400, {"code": -1120, "msg": "Invalid interval."}, {}
        size_s = int(interval[:-1]) * {"m": 60, "h": HOUR, "d": 24 * HOUR}[interval[-1]]
        rows = self.rows(size_s, int(query["startTime"]) // 1000, int(query["endTime"]) // 1000, now_s)
        rows = [[t * 1000, *map(str, row), (t + size_s) * 1000 - 1, "9", 7, "1", "1", "0"] for t, *row in rows]
        return 200, rows[: min(1000, int(query.get("limit", 500)))], {}

    def ticker(self, bid, ask, now_s):
        return {"symbol": "ETHUSDC", "bidPrice": bid, "bidQty": str(now_s), "askPrice": ask, "askQty": "9.0"}


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # a client that timed out has hung up
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        answer = self.server.exchange.answer(url.path, dict(parse_qsl(url.query)))
        if answer == "drop":
            self.close_connection = True
            return
        status, body, headers = answer
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        try:
            self.wfile.write(body)
        except ConnectionError:  # the client may refuse a long reply
            self.close_connection = True

    def date_time_string(self, timestamp=None):
        return formatdate(self.server.exchange.now_s, usegmt=True)

    def log_message(self, *arguments):
        pass
