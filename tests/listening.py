"""Clients of the event streams, made of ordinary libraries. Each gives frames as dictionaries."""

import json
from contextlib import ExitStack

import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

PATIENCE_S = 60


class Listening:
    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self._open.close()

    def __iter__(self):
        return self._frames

    def next(self):
        return next(self._frames)

    def until(self, kind=None, sequence=None):
        """Frames up to and including the first of this type, or with this sequence."""
        found = []
        for frame in self:
            found.append(frame)
            if frame["type"] == kind or (sequence and frame.get("sequence") == sequence):
                return found
        raise AssertionError(f"the stream ended first, with {found[-1:]}")


class Sse(Listening):
    def __init__(self, url, token=None, path="/api/v1/events", last=None, sock=None, **query):
        headers = {"Authorization": token and f"Bearer {token}", "Last-Event-ID": last}
        headers = {name: str(value) for name, value in headers.items() if value is not None}
        query = {name: value for name, value in query.items() if value is not None}
        with ExitStack() as opened:
            transport = httpx.HTTPTransport(verify=False, socket_options=sock)
            client = opened.enter_context(httpx.Client(transport=transport, timeout=PATIENCE_S, trust_env=False))
            self.response = opened.enter_context(client.stream("GET", url + path, params=query, headers=headers))
            self._open = opened.pop_all()
        self._frames = self._read()

    def refusal(self):
        with self:
            return self.response.status_code, json.loads(self.response.read())["error"]["message"]

    def _read(self):
        assert self.response.headers["content-type"].startswith("text/event-stream"), self.response.read()
        fields = {}
        for line in self.response.iter_lines():
            if line:
                name, _, fields[name] = line.partition(": ")
            elif "data" in fields:
                frame = json.loads(fields.pop("data"))
                numbered = {"id": str(frame["sequence"])} if "sequence" in frame else {}
                assert fields == {"event": frame["type"], **numbered}
                fields = {}
                yield frame
            else:
                yield {"type": f"comment {fields.pop('')}"}


class Socket(Listening):
    """`first` replaces the first message, and False sends none."""

    def __init__(self, url, token=None, golem_id=None, first=None, headers=None, **asked):
        address = f"ws{url[4:]}/api/v1/ws" + (f"?golem_id={golem_id}" if golem_id else "")
        self._open = ExitStack()
        options = {"open_timeout": PATIENCE_S, "close_timeout": 0.1, "proxy": None, "additional_headers": headers}
        self.socket = self._open.enter_context(connect(address, **options))
        if first is not False:
            self.socket.send(first or json.dumps({"type": "subscribe", "token": token, **asked}))
        self._frames = self._read(asked.get("batch"))

    def refusal(self):
        with self:
            (error,) = self
            return self.socket.close_code, error["payload"]["message"]

    def _read(self, batch):
        try:
            while True:
                message = json.loads(self.socket.recv(PATIENCE_S))
                assert isinstance(message, list) == bool(batch)
                yield from message if batch else [message]
        except ConnectionClosed:
            return


def sequences(frames):
    return [frame["sequence"] for frame in frames if "sequence" in frame]


def controls(frames):
    return [frame["type"] for frame in frames if "sequence" not in frame]
