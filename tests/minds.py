"""A lineage that learns quickly, and all that its minds hold, in a form that can be compared."""

import hashlib
import json
import sys
import tempfile
from pathlib import Path

import pytest

from golem.assembly.planning import make_plan
from golem.core import bounds
from golem.core.mind import admission, inheritance
from golem.core.mind.climbing import put_on_trial
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.ladder import PROMOTED, Evidence, Status
from golem.core.mind.rules import VETO, Clause, Effect, Kind, rule_of
from golem.lab.backtest import backtest
from golem.markets.planted import EDGES, planted_candles
from golem.store import lineages, memories
from golem.store.codec import encode
from tests.world import START_S, write_candles

CANDLES = 340
_NIGHT, _DAY = [Clause("hour_utc", "<", 10)], [Clause("hour_utc", ">", 9)]
NEARLY_PROVED = (
    rule_of(_NIGHT, VETO),
    rule_of(_NIGHT, Effect(Kind.FORECAST, domain="price_direction", outcome="down", lag=1)),
    rule_of(_DAY, Effect(Kind.PARAMETER, name="slow", value=3)),
    rule_of(_NIGHT, Effect(Kind.PARAMETER, name="slow", value=5)),
)
# Small enough that a short life overflows each.
SMALL_SHELVES = {"EPISODES_AT_HAND": 60, "EPISODES_KEPT": 80, "SAMPLES": 12, "TAPE_CANDLES": 100, "DREAMS_AT_HAND": 1}


def night_candles(seed=1, count=CANDLES):
    return planted_candles(EDGES["night"], seed, START_S, count, 1_800, drift=lambda _: 0.3)


def learner(folder, candles=None, **fields):
    """Trades often on a market that sinks at night, and runs out of credit on the way."""
    data = write_candles(folder / "night.csv", candles or night_candles())
    given = {"name": "alice", "data": data, "fee_bps": 0, "slippage_bps": 0, "credit": 1.9, **fields}
    return make_plan(given, ["fast=1", "slow=4"])


def give_a_head_start(patch, small_shelves=True):
    """The founder is born with rules that are one good trial from promotion. Proving one takes thousands of candles."""
    take_up = inheritance.take_up

    def plant(life):
        for rule in NEARLY_PROVED if life.state.identity.generation == 0 else ():
            entry = admission.new_entry(life, Proposal(rule, Source.MINER), rule.id, Status.STAGED)
            put_on_trial(life, entry, Evidence.starting_at(PROMOTED - 0.001))
        take_up(life)

    patch.setattr(inheritance, "take_up", plant)
    for name, size in SMALL_SHELVES.items() if small_shelves else ():
        patch.setattr(bounds, name, size)


def mind_of(state, grimoire):
    mind = json.loads(encode(state.mind))
    del mind["sleep"]["took_ms"]  # wall time
    shelves = {shelf.name: [encode(record) for record in shelf] for shelf in grimoire.shelves}
    return {"mind": mind, "estate": json.loads(encode(state.estate)), **shelves}


def minds_in(lived):
    return [mind_of(state, journal.grimoire) for state, journal in zip(lived.states, lived.journals, strict=True)]


def stored_minds(database, name="alice"):
    with database.read() as connection:
        return [
            mind_of(golem.state, memories.load_grimoire(connection, golem.head.golem_id))
            for golem in lineages.generations(connection, name)
        ]


def fingerprint_of(lived):
    return f"{lived.result.digest} {hashlib.sha256(json.dumps(minds_in(lived)).encode()).hexdigest()}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patched:
        give_a_head_start(patched)
        sys.stdout.write(fingerprint_of(backtest(learner(Path(scratch)))))
