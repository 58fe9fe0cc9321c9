"""A loopback model that speaks OpenAI's chat completions and Anthropic's Messages, and keeps its own bill.

with ModelServer(lambda request: {"verdict": "veto"}) as server:
    server.script(Act(status=429, headers={"Retry-After": "5"}), Act(delay_s=9))  # these first, then the function
    subprocess.run(command, env=os.environ | server.environment())
    assert server.bill_micros <= cap_micros
"""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from golem.control.settings import Settings

KEY = "sk-test-0123456789abcdef"
BYTES_A_TOKEN = 4


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def anthropic(self):
        return self.path.partition("?")[0] == "/v1/messages"

    @property
    def system(self):
        return self.body["system"] if self.anthropic else self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        if self.anthropic:
            return self.body.get("output_config", {}).get("format", {}).get("schema")
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def max_tokens(self):
        return self.body.get("max_tokens") or self.body["max_completion_tokens"]


@dataclass(frozen=True)
class Act:
    """What to do with one request. All but a 3xx or 4xx are billed as they arrive, heard out or not."""

    text: str = "{}"  # the answer, or an error's message
    status: int = 200
    headers: dict = field(default_factory=dict)
    refusal: bool = False
    ignores_limit: bool = False  # otherwise a long answer is cut at max_tokens
    tokens: tuple | None = None  # in and out, to bill and report in place of its own count
    reported: tuple | None = None  # to report, whatever is billed; () leaves usage out
    raw: bytes | None = None  # the whole body
    delay_s: float = 0
    drip_s: float = 0  # between bytes, from the status line on
    hang_up: bool = False  # half-way through the body


class ModelServer:
    """`answer` takes a Request, and returns an Act, the answer's text, or a value to send as JSON."""

    def __init__(self, answer=lambda request: {}, usd_per_mtok=(3, 15), key=KEY):
        self.answer, self.usd_per_mtok, self.key = answer, usd_per_mtok, key
        self.requests, self.bill_micros, self.arrived = [], 0, threading.Semaphore(0)
        self._script, self._lock, self._closing = deque(), threading.Lock(), threading.Event()
        serve = self._serve

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                with suppress(ConnectionError):
                    serve(self)

        class Server(ThreadingHTTPServer):
            request_queue_size = 64

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *acts):
        self._script.extend(acts)

    def environment(self, **more):
        """The GOLEM_LLM_ variables that point here. `provider="anthropic"` adds GOLEM_LLM_PROVIDER."""
        return {f"GOLEM_{name.upper()}": str(value) for name, value in self._fields(more).items()}

    def config(self, **more):
        return Settings(**self._fields(more)).llm

    def _fields(self, more):
        prices = dict(zip(("usd_per_mtok_in", "usd_per_mtok_out"), self.usd_per_mtok, strict=True))
        fields = {"url": self.url, "model": "loopback", "api_key": self.key, **prices, **more}
        return {f"llm_{name}": value for name, value in fields.items() if value is not None}

    def _serve(self, http):
        length = int(http.headers["Content-Length"])
        if len(sent := http.rfile.read(length)) < length:  # its sender was killed
            return
        request = Request(http.path, {name.lower(): value for name, value in http.headers.items()}, json.loads(sent))
        with self._lock:
            self.requests.append(request)
            act = self._objection(request) or (self._script.popleft() if self._script else None)
        if not isinstance(act := act or self.answer(request), Act):
            act = Act(act if isinstance(act, str) else json.dumps(act))
        text = act.text if act.ignores_limit else act.text[: request.max_tokens * BYTES_A_TOKEN]
        tokens = act.tokens or (_tokens(request.system + request.user + json.dumps(request.schema)), _tokens(text))
        with self._lock:
            if not 300 <= act.status < 500:
                self.bill_micros += tokens[0] * self.usd_per_mtok[0] + tokens[1] * self.usd_per_mtok[1]
        self.arrived.release()
        body = json.dumps(_envelope(request, act, text, tokens)).encode() if act.raw is None else act.raw
        self._send(http.wfile, act, body)

    def _objection(self, request):
        if not request.anthropic and request.path.partition("?")[0] != "/v1/chat/completions":
            return Act("Not found", 404)
        if request.anthropic and "anthropic-version" not in request.headers:
            return Act("anthropic-version: header is required", 400)
        name, wanted = ("x-api-key", self.key) if request.anthropic else ("authorization", f"Bearer {self.key}")
        if self.key and request.headers.get(name) != wanted:
            return Act(f"Incorrect API key provided: {request.headers.get(name)}", 401)
        return None

    def _send(self, wire, act, body):
        headers = {"Content-Type": "application/json", "Content-Length": len(body), **act.headers}
        head = f"HTTP/1.0 {act.status} -\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        message = f"{head}\r\n".encode() + (body[: len(body) // 2] if act.hang_up else body)
        self._closing.wait(act.delay_s)
        size = 1 if act.drip_s else len(message)
        for start in range(0, len(message), size):
            wire.write(message[start : start + size])
            self._closing.wait(act.drip_s)


def _tokens(text):
    return -(-len(text.encode(errors="replace")) // BYTES_A_TOKEN)


def _envelope(request, act, text, tokens):
    if act.status != 200:
        return {"type": "error", "error": {"type": "api_error", "message": act.text}}
    cut = text != act.text
    if request.anthropic:
        ending = "refusal" if act.refusal else "max_tokens" if cut else "end_turn"
        content = [] if act.refusal else [{"type": "text", "text": text}]
        envelope = {"id": "msg_1", "type": "message", "role": "assistant", "content": content, "stop_reason": ending}
        names = "input_tokens", "output_tokens"
    else:
        words = {"content": None, "refusal": "I cannot help."} if act.refusal else {"content": text, "refusal": None}
        choice = {"index": 0, "message": {"role": "assistant", **words}, "finish_reason": "length" if cut else "stop"}
        envelope = {"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice]}
        names = "prompt_tokens", "completion_tokens"
    if reported := tokens if act.reported is None else act.reported:
        envelope["usage"] = dict(zip(names, reported, strict=True))
    return envelope | {"model": request.body["model"]}
