"""A real Styx on loopback, in this process, with a clock that a test can move."""

import re
import time
import zlib
from contextlib import ExitStack

import httpx

from golem.store.database import Database, sqlite_url
from golem.store.text_model import TextModelUnavailable
from golem.styx import wire
from golem.styx.client import OwnerClient
from golem.styx.link import Link
from golem.styx.service import accounts, tables
from golem.styx.service.app import Styx
from golem.styx.service.index import Index
from golem.styx.service.river import River
from golem.styx.service.serving import on_loopback
from golem.styx.service.upkeep import Upkeep
from golem.styx.service.vectors import Meanings

PATIENCE_S = 30  # a busy machine must not look like a Styx that is down
NIGHT_RULE = {"when": [{"feature": "hour_utc", "op": "<", "value": 5}], "effect": {"kind": "veto_entry"}}


def no_model():
    raise TextModelUnavailable("This test has no model.")


class WordCounts:
    """A model whose cosines can be worked out by hand. tests/styx/test_search.py also runs the real one."""

    key = "word-counts"

    def embed(self, texts):
        vectors = [[0.0] * 256 for _ in texts]
        for vector, text in zip(vectors, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()):
                vector[zlib.crc32(word.encode()) % 256] += 1
        return vectors


def entry(id, content="Fees eat small gains.", **fields):
    return wire.NewEntry(id=id, content=content, **{"type": "insight", "confidence": 0.8, **fields})


def stain(golem_id, **fields):
    warnings = [wire.Lesson(content="Do not buy at night.", rule=NIGHT_RULE)]
    usual = {"generation": 0, "cause": "stochastic", "died_s": 1_700_000_000, "warnings": warnings}
    return wire.Bloodstain(golem_id=golem_id, **usual | fields)


class LoopbackStyx:
    """`with LoopbackStyx(tmp_path) as styx:`, then `styx.golem("alice-g0")` is a client.

    `Home(folder, **styx.settings())` joins a home to it. `stop()` and `start()` take it down and bring it back at the
    same URL with the same data. Nothing is embedded, published or forgotten but by `tend()` or `pass_time()`.
    """

    def __init__(self, folder, database_url=None, open_model=no_model, qdrant=None, now_s=None):
        self.database = Database(database_url or sqlite_url(folder / "styx.db"))
        self._fixed_s, self._ahead_s = now_s, 0
        self.river = River(self.database, clock=self.clock)
        self.url, self.tokens = None, {}
        self._open_model, self._qdrant, self._running = open_model, qdrant, ExitStack()
        self._http = httpx.Client(trust_env=False, verify=False, timeout=PATIENCE_S)

    def __enter__(self):
        self.start()
        self.link = Link(self.url, PATIENCE_S, self.clock)
        return self

    def __exit__(self, *_):
        self.link.close()
        self._http.close()
        self.stop()
        self.database.close()

    def start(self):
        self.meanings = Meanings(self._open_model)
        self._upkeep = Upkeep(self.river, self.meanings)
        port = int(self.url.rpartition(":")[2]) if self.url else 0
        self.url = self._running.enter_context(on_loopback(Styx(self.river, self.meanings, Index(self._qdrant)), port))

    def stop(self):
        self._running.close()

    def empty(self):
        with self.database.write() as connection:
            for table in set(tables.metadata.tables.values()) - {tables.about}:
                connection.execute(table.delete())
        self.tokens.clear()
        self._ahead_s += 60  # which fills every rate's bucket

    def rows(self, table):
        with self.database.read() as connection:
            return connection.execute(tables.metadata.tables[f"styx_{table}"].select()).all()

    def clock(self):
        return (self._fixed_s or time.time()) + self._ahead_s

    def tend(self):
        self.meanings.wanted.set()
        self._upkeep.once()

    def pass_time(self, seconds):
        self._ahead_s += seconds
        self.tend()

    def token(self, owner="ann", tier="verified"):
        if owner not in self.tokens:
            self.tokens[owner] = accounts.add_owner(self.river, owner, tier)
        return self.tokens[owner]

    def settings(self, owner="ann"):
        return {"styx_url": self.url, "styx_token": self.token(owner)}

    def owner(self, name="ann", tier="verified"):
        return OwnerClient(self.link, self.token(name, tier))

    def golem(self, golem_id, owner="ann", tier="verified", life="first"):
        return self.owner(owner, tier).golem(golem_id, life)

    def request(self, method, path, token=None, **more):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        return self._http.request(method, self.url + wire.PREFIX + path, headers=headers, **more)
