"""The subscribers of the audience benchmark, as one process: half on SSE, half on WebSockets with batches.

They share the machine with the worker, as real ones would not, so they do little while it is timed. Each write is
compared with the copy that came first, and is parsed once, at the end.
"""

import base64
import json
import os
import selectors
import socket
import sys
import time
from collections.abc import Iterator
from typing import Final

from websockets.frames import Frame, Opcode

from golem.core.errors import GolemError

PATIENCE_S: Final = 60
_LAST_WORD: Final = b'{"type":"stream.dead"'
_UPGRADE: Final = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13"
_KEY_BYTES: Final = 120


class _Listener:
    def __init__(self, port: int, golem_id: str, token: str, is_socket: bool) -> None:
        self.is_socket, self.unread = is_socket, b""
        self.writes: list[bytes] = []
        if is_socket:
            key = base64.b64encode(os.urandom(16)).decode()
            self.socket = _open(port, f"/api/v1/ws?golem_id={golem_id}", f"{_UPGRADE}\r\nSec-WebSocket-Key: {key}")
            first = {"type": "subscribe", "token": token, "after": 0, "batch": True}
            self._say(Opcode.TEXT, json.dumps(first).encode())
        else:
            self.socket = _open(port, f"/api/v1/events?golem_id={golem_id}&after=0", f"Authorization: Bearer {token}")

    def read(self, known: dict[tuple[int, bytes], bytes]) -> None:
        if not (more := self.socket.recv(1 << 20)):
            raise GolemError(f"The server ended a stream: {b''.join(self.writes[-1:])[-200:].decode()}")
        data = self.unread + more
        for start, end in self._messages(data) if self.is_socket else self._chunks(data):
            key = end - start, data[start : min(end, start + _KEY_BYTES)]
            if key not in known or not data.startswith(known[key], start):
                known[key] = data[start:end]
            self.writes.append(known[key])

    @property
    def is_done(self) -> bool:
        return bool(self.writes) and _LAST_WORD in self.writes[-1][-300:]

    def _chunks(self, data: bytes) -> Iterator[tuple[int, int]]:
        at = 0
        while (start := data.find(b"\r\n", at) + 2) > 1 and (end := start + int(data[at:start], 16)) + 2 <= len(data):
            if end > start:
                yield start, end
            at = end + 2
        self.unread = data[at:]

    def _messages(self, data: bytes) -> Iterator[tuple[int, int]]:
        at = 0
        while len(data) >= at + 2:
            start = at + 2 + {126: 2, 127: 8}.get(data[at + 1], 0)
            end = start + (int.from_bytes(data[at + 2 : start]) or data[at + 1])
            if end > len(data):
                break
            if data[at] & 15 == Opcode.TEXT:
                yield start, end
            elif data[at] & 15 == Opcode.PING:
                self._say(Opcode.PONG, data[start:end])
            at = end
        self.unread = data[at:]

    def _say(self, opcode: Opcode, data: bytes) -> None:
        self.socket.sendall(Frame(opcode, data).serialize(mask=True))


def _open(port: int, path: str, headers: str) -> socket.socket:
    """Tries again while the rate limit refuses it."""
    for _ in range(100):
        opened, answer = socket.create_connection(("127.0.0.1", port), PATIENCE_S), b""
        opened.sendall(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n{headers}\r\n\r\n".encode())
        while b"\r\n\r\n" not in answer and (answer := opened.recv(4096, socket.MSG_PEEK)):
            pass
        if answer[9:12] in (b"101", b"200"):
            opened.recv(answer.index(b"\r\n\r\n") + 4)
            return opened
        opened.close()
        time.sleep(0.1)
    raise GolemError(f"The server refuses a subscriber: {answer[:40]!r}")


def _events(write: bytes) -> list[tuple[int, str]]:
    lines = write.splitlines()
    frames = json.loads(write) if write[:1] == b"[" else [json.loads(x[6:]) for x in lines if x.startswith(b"data: ")]
    if resets := [frame["payload"] for frame in frames if frame["type"] == "reconnect.reset"]:
        raise GolemError(f"A subscriber was told to start again: {resets[0]}")
    return [(frame["sequence"], frame["type"]) for frame in frames if "sequence" in frame]


def listen(port: int, golem_id: str, count: int, token: str, witness_token: str) -> dict[str, object]:
    """Until the Golem is dead. The witness is one subscriber more, whose token shows it every event."""
    witness = _Listener(port, golem_id, witness_token, is_socket=False)
    listeners = [_Listener(port, golem_id, token, is_socket=bool(index % 2)) for index in range(count)]
    known: dict[tuple[int, bytes], bytes] = {}
    with selectors.DefaultSelector() as selector:
        for each in (witness, *listeners):
            each.read(known)
            if not each.is_done:
                selector.register(each.socket, selectors.EVENT_READ, each)
        print("ready", flush=True)
        while selector.get_map():
            if not (readable := selector.select(PATIENCE_S)):
                raise GolemError(f"No subscriber heard anything for {PATIENCE_S} seconds.")
            for key, _ in readable:
                key.data.read(known)
                if key.data.is_done:
                    selector.unregister(key.fileobj)
    parsed = {write: _events(write) for write in {write for each in (witness, *listeners) for write in each.writes}}
    heard = {tuple(each.writes) for each in listeners}
    return {
        "witnessed": [event for write in witness.writes for event in parsed[write]],
        "heard": list({tuple(sequence for write in each for sequence, _ in parsed[write]) for each in heard}),
    }


if __name__ == "__main__":
    try:
        print(json.dumps(listen(**json.loads(input()))))  # not arguments, which anyone on the machine can read
    except (GolemError, OSError) as failure:
        sys.exit(str(failure))
