"""A real small model, served by llama.cpp, drives a life. Slow, so it runs only when asked: see docs/models.md."""

import os
import shutil
import socket
import subprocess
from collections import Counter
from contextlib import contextmanager, suppress

import httpx
import pytest

from golem.assembly.planning import make_plan
from golem.core.mind import counsel
from golem.lab.counselled import backtest_as_asked
from golem.markets.planted import EDGES, planted_candles
from tests.counselled import KINDS, kind_of
from tests.stacks import eventually
from tests.world import START_S, write_candles

URL, GGUF = os.environ.get("TEST_LLM_URL"), os.environ.get("TEST_LLM_GGUF")
pytestmark = [
    pytest.mark.skipif(not (URL or GGUF), reason="neither TEST_LLM_URL nor TEST_LLM_GGUF names a real model"),
    pytest.mark.timeout(3_600),
]


@contextmanager
def served():
    if URL:
        yield URL
        return
    program = shutil.which("llama-server")
    assert program, "TEST_LLM_GGUF needs llama-server on PATH."
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "-c", "8192", "-t", "1", "-np", "1", "--seed", "1"]
    with subprocess.Popen([program, "-m", GGUF, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:

        def ready():
            assert run.poll() is None, "llama-server stopped."
            with suppress(httpx.TransportError):
                return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

        try:
            eventually(ready, "llama-server")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            run.kill()


def test_a_real_small_model_drives_a_life_from_birth_through_a_dream_to_its_testament(tmp_path, monkeypatch):
    questions, valid, ask = Counter(), Counter(), counsel.Sitting.ask

    def counted(sitting, purpose, user, *more, **options):
        answer = ask(sitting, purpose, user, *more, **options)
        questions[kind_of(user)] += 1
        valid[kind_of(user)] += answer is not None
        print(kind_of(user), sitting.life.state.mind.counsel.trouble or repr(answer)[:150], flush=True)
        return answer

    monkeypatch.setattr(counsel.Sitting, "ask", counted)
    monkeypatch.setattr("golem.core.mind.dreams.urgency.LEAST_EPISODES", 8)  # fifty would take a hundred more calls
    candles = planted_candles(EDGES["night"], 1, START_S - 21_600, 50, 600, drift=lambda _: 0.3)
    fields = {"name": "alice", "data": write_candles(tmp_path / "night.csv", candles), "llm": True}
    with served() as url:
        settings = {"URL": url, "MODEL": "small", "USD_PER_MTOK_IN": 1, "USD_PER_MTOK_OUT": 5, "TIMEOUT_SECONDS": 240}
        for name, value in settings.items():
            monkeypatch.setenv(f"GOLEM_LLM_{name}", str(value))
        lived = backtest_as_asked(make_plan(fields, ["fast=1", "slow=4"]), print)
    (state,), (journal,) = lived.states, lived.journals
    print({kind: f"{valid[kind]} of {questions[kind]}" for kind in KINDS}, state.mind.counsel.calls, lived.result)
    assert {"verdict", "loop 2", "onset", "nrem", "rem", "integration", "fragments", "testament"} <= set(questions)
    assert valid["verdict"] and valid["testament"] and journal.testament.review
    assert any(dream.narrative and len(dream.done) == 5 for dream in journal.grimoire.dreams)
    assert 0 < lived.result.real_cost < 1
