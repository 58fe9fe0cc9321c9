import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from golem.styx import limits, wire
from golem.styx.client import OwnerClient
from golem.styx.errors import StyxRefused, StyxUnavailable
from golem.styx.link import Link
from tests.styxes import LoopbackStyx, entry


@contextmanager
def answering(status, body):
    """Something that is not Styx. With no body, it drips for ever."""
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(ConnectionError):
                self.send_response(status)
                self.end_headers()
                while body is None and not closing.wait(0.02):
                    self.wfile.write(b" ")
                self.wfile.write(body or b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        closing.set()
        server.shutdown()


def test_three_failures_open_the_breaker_and_a_probe_a_minute_later_closes_it(tmp_path):
    with LoopbackStyx(tmp_path, now_s=1_800_000_000) as styx:
        alice = styx.golem("alice-g0")
        alice.put(entry("before"))
        styx.stop()
        for _ in range(3):
            assert not styx.link.breaker.is_open
            with pytest.raises(StyxUnavailable, match="cannot be reached"):
                alice.put(entry("during"))
        styx.start()
        styx.pass_time(59)
        with pytest.raises(StyxUnavailable, match="tried again in 1 s"):
            alice.put(entry("during"))
        styx.pass_time(1)
        alice.put(entry("during"))
        assert [each.id for each in styx.owner().clade_entries().entries] == ["before", "during"]


@pytest.mark.parametrize(
    ("status", "body"),
    [(200, None), (200, b"<html>"), (200, b"{}"), (404, b"no such site"), (403, b"[]"), (503, b'{"styx_error": "x"}')],
)
def test_an_answer_that_is_not_styxs_own_refusal_means_try_later(status, body):
    with answering(status, body) as url:
        link = Link(url, 30 if body else 0.1)
        with pytest.raises(StyxUnavailable, match="no usable answer" if body else "no answer in 0.1 s") as failure:
            OwnerClient(link, "s3cret").peers()
        link.close()
    assert "s3cret" not in str(failure.value) and "127.0.0.1" not in str(failure.value)


def test_refusals_and_a_rate_limit_leave_the_breaker_closed(styx, monkeypatch):
    alice = styx.golem("alice-g0")
    with pytest.raises(StyxRefused, match="takes 4,194,304"):
        alice.back_up(wire.Snapshot(tick=1, grimoire={"a": "x" * limits.SNAPSHOT_BYTES}))
    monkeypatch.setattr(limits, "GOLEM_RATE", 3)
    for failure in [StyxRefused] * 3 + [StyxUnavailable] * 3:
        with pytest.raises(failure):
            alice.put(entry("e", layer="clade", confidence=0))
    assert not styx.link.breaker.is_open


def test_a_worker_whose_token_lapsed_enrols_again_as_the_same_golem(styx, monkeypatch):
    monkeypatch.setattr(limits, "TOKENS_PER_GOLEM", 1)
    first, second = styx.golem("alice-g0"), styx.golem("alice-g0")
    for worker in (first, second, first):
        worker.put(entry("e"))
    assert [len(styx.rows(name)) for name in ("golems", "entries", "tokens")] == [1, 1, 2]
