"""Questions for the adapter's tests. Run as a module, it is a process that asks them."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from golem.core.mind.model import Question
from golem.core.tiers import Tier
from golem.reasoners.metered import MeteredModel
from golem.reasoners.service import Service
from golem.store.model_calls import SqlCallBook

DOLLAR = 1_000_000
NOON_S = 20_000 * 86_400 + 43_200
SCHEMA = {"type": "object", "properties": {"verdict": {"type": "string"}}}


class Clock:
    def __init__(self):
        self.now_s = NOON_S

    def __call__(self):
        return self.now_s


def model_of(config, database, cap_micros=10 * DOLLAR, clock=None, scope="alice"):
    """As a new process would have it, on a clock that no midnight disturbs."""
    clock = clock or Clock()
    return MeteredModel(Service(config, clock), SqlCallBook(database, clock), cap_micros, scope)


def ask(model, key="k", patience_s=20, keep_waiting=lambda: True, **fields):
    question = Question(str(key), Tier.T1, "Judge the trade.", f"Trade {key}", SCHEMA, DOLLAR)
    return model.ask(replace(question, **fields), patience_s, keep_waiting)


def spent(database, clock=None):
    return SqlCallBook(database, clock or Clock()).today().micros


if __name__ == "__main__":
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    settings = load_settings()
    asker = model_of(settings.llm, open_database(settings), DOLLAR)
    print("ready", flush=True)
    with ThreadPoolExecutor(int(sys.argv[1])) as threads:
        list(threads.map(lambda key: ask(asker, key), input().split()))
