"""A JSON-RPC node on loopback that stands in front of a real one, and fails as it is told to."""

import http.client
import json
import math
import threading
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

ANY = "*"
ALWAYS = math.inf
GAS_PRICE_ORACLE = "0x420000000000000000000000000000000000000f"
GET_L1_FEE = "0x49948e0e"
LONGEST_HANG_S = 60


@dataclass
class Http:
    """A reply that is not a JSON-RPC one. With no status, the connection is closed instead."""

    status: int | None
    body: bytes = b""
    headers: dict = field(default_factory=dict)


@dataclass
class _Fault:
    method: str
    times: float
    act: object  # (method, params, forward) -> reply


class FaultyRpc:
    """Each fault names a method, or ANY, and is used up after `times` calls. The newest is the outermost.

    `calls` lists the (method, params) of every request. Hooks run on the proxy's threads.
    """

    def __init__(self, upstream_url):
        self._upstream = urlsplit(upstream_url)
        self._faults, self._lock, self._closing = [], threading.Lock(), threading.Event()
        self.calls = []

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.proxy = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *failure):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()

    def params_of(self, method):
        return [params for called, params in self.calls if called == method]

    def heal(self):
        """Forget every fault and hook."""
        with self._lock:
            self._faults = []

    def intercept(self, method, act, times=ALWAYS):
        """`act(method, params, forward)` gives the reply. `forward(params)` gives the one from further in."""
        with self._lock:
            self._faults.insert(0, _Fault(method, times, act))

    def before(self, method, hook, times=ALWAYS):
        """Call `hook(params)`, then forward."""

        def act(_, params, forward):
            hook(params)
            return forward(params)

        self.intercept(method, act, times)

    def after(self, method, hook, times=ALWAYS):
        """Forward, and call `hook(params)` before the client hears the reply."""

        def act(_, params, forward):
            reply = forward(params)
            hook(params)
            return reply

        self.intercept(method, act, times)

    def reply(self, method, reply, times=1):
        """With an Http, or the fields of a JSON-RPC reply. Nothing is forwarded."""
        self.intercept(method, lambda *_: reply, times)

    def refuse(self, method, message, code=-32000, times=1):
        self.reply(method, {"error": {"code": code, "message": message}}, times)

    def rate_limit(self, method=ANY, retry_after_s=1, times=1):
        self.reply(method, Http(429, b"slow down", {"Retry-After": str(retry_after_s)}), times)

    def lose_request(self, method=ANY, times=1):
        self.reply(method, Http(None), times)

    def lose_reply(self, method=ANY, times=1):
        """The node acts on the request, and the client's connection is closed."""

        def act(_, params, forward):
            forward(params)
            return Http(None)

        self.intercept(method, act, times)

    def time_out(self, method=ANY, times=1, forwarded=True):
        """No reply comes, for longer than a client waits."""

        def act(_, params, forward):
            if forwarded:
                forward(params)
            self._closing.wait(LONGEST_HANG_S)
            return Http(None)

        self.intercept(method, act, times)

    def lie(self, method, change, times=ALWAYS):
        """Answer `change(result)` in place of the result. Errors go through as they are."""

        def act(_, params, forward):
            reply = forward(params)
            return {"result": change(reply["result"])} if isinstance(reply, dict) and "result" in reply else reply

        self.intercept(method, act, times)

    def freeze(self, method, times=ALWAYS):
        """Go on giving the first answer to each question, as a cache would."""
        first = {}

        def act(called, params, forward):
            if (question := json.dumps([called, params])) not in first:
                first[question] = forward(params)
            return first[question]

        self.intercept(method, act, times)

    def lag(self, blocks, method=ANY, times=ALWAYS):
        """Answer as a node would that has not seen the newest blocks."""

        def act(called, params, forward):
            top = max(int(self._ask_upstream("eth_blockNumber", [])["result"], 16) - blocks, 0)
            reply = forward([hex(top) if param in ("latest", "pending") else param for param in params])
            result = reply.get("result") if isinstance(reply, dict) else None
            if called == "eth_blockNumber":
                return {"result": hex(top)}
            height = isinstance(result, dict) and (result.get("blockNumber") or result.get("number"))
            return {"result": None} if height and int(height, 16) > top else reply

        self.intercept(method, act, times)

    def charge_l1_fee(self, fee_wei):
        """Put an l1Fee in receipts, and answer getL1Fee, as Base does. No balance pays it."""

        def oracle(_, params, forward):
            asked = params[0]
            if asked.get("to", "").lower() == GAS_PRICE_ORACLE and asked.get("data", "").startswith(GET_L1_FEE):
                return {"result": f"0x{fee_wei:064x}"}
            return forward(params)

        self.intercept("eth_call", oracle)
        self.lie("eth_getTransactionReceipt", lambda receipt: receipt and receipt | {"l1Fee": hex(fee_wei)})

    def answer(self, method, params):
        with self._lock:
            self.calls.append((method, params))
            faults = [fault for fault in self._faults if fault.method in (method, ANY) and fault.times > 0]
        return self._through(faults, method, params)

    def _through(self, faults, method, params):
        if not faults:
            return self._ask_upstream(method, params)
        with self._lock:
            is_left, faults[0].times = faults[0].times > 0, faults[0].times - 1

        def forward(onward):
            return self._through(faults[1:], method, onward)

        return faults[0].act(method, params, forward) if is_left else forward(params)

    def _ask_upstream(self, method, params):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        with closing(http.client.HTTPConnection(self._upstream.netloc, timeout=LONGEST_HANG_S)) as upstream:
            upstream.request("POST", self._upstream.path or "/", body, {"Content-Type": "application/json"})
            return json.loads(upstream.getresponse().read())


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # the client gave up, or was killed
            super().handle()

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < max(length, 1):
            self.close_connection = True
            return
        request = json.loads(body)
        reply = self.server.proxy.answer(request["method"], request.get("params", []))
        if isinstance(reply, dict):
            reply = Http(200, json.dumps(reply | {"jsonrpc": "2.0", "id": request["id"]}).encode())
        if reply.status is None:
            self.close_connection = True
            return
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(reply.body)

    def log_message(self, *_):
        pass
