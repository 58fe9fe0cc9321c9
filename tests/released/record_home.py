"""Records a home in today's format, for every later version to open: python -m tests.released.record_home

Run it once for each new format. A recording stands for homes that owners have, so it is never made again.
"""

import gzip
import json
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from golem.assembly.model_plan import open_model
from golem.assembly.parting import Parting
from golem.control import inspection
from golem.control.home import open_database
from golem.control.settings import Settings
from golem.core.payloads import Step
from golem.store import tables
from golem.store.schema import FORMATS
from tests.minds import NEARLY_PROVED, give_a_head_start, learner
from tests.models import ModelServer
from tests.stored import Stored, plan_of, rows_of

FROM_OTHERS = ("borrowed", "dormant", "birthright")  # shelves that a founder with no peers leaves empty


def figures_of(stored):
    database, result, book = stored.database, stored.result, stored.book
    status = inspection.status(database, "alice")
    return {
        "golem_id": status.golem.head.golem_id,
        "lifecycle": status.snapshot.lifecycle,
        "tick": stored.state.heartbeat.tick,
        "balances": book.balances(),
        "in_flight": book.pending_ids,
        "credit_micros": stored.state.credit.balance,
        "equity": result.final_equity,
        "digest": result.digest,
        "trade_pnl_micros": [trade.pnl_micros for trade in inspection.trades(database, "alice")],
        "events": dict(sorted(Counter(event.type for event in stored.events()).items())),
        "testament_checksum": inspection.testament(database, "alice").checksum,
        "manifest_seal": inspection.bardo_manifest(database, "alice")["audit_head"],
    }


def mind_figures_of(stored):
    life = stored.load().life
    grimoire, (dream,) = life.windows.grimoire, life.windows.grimoire.dreams.newest(1)
    return {
        "step": life.state.mind.sleep.step,
        "steps_done": dream.done,
        "shelves": {shelf.name: len(shelf) for shelf in grimoire.shelves if shelf.name not in FROM_OTHERS},
        "entries": {entry.id: [entry.status, entry.content, entry.evidence.log_e] for entry in grimoire.entries},
        "acting": life.state.mind.acting,
        "tape_rows": life.windows.tape.rows,
        "last_candle": list(life.windows.tape.candle(life.windows.tape.rows - 1)),
        "model_calls": len(rows_of(stored.database, tables.model_calls)),
        "real_micros": life.state.meter.real,
    }


def answer(request):
    known = {
        "patches": [],
        "verdict": "keep",
        "reason": "Nothing stands out.",
        "text": "It lived.",
        "story": "It dreamed.",
    }
    return {name: known.get(name, []) for name in request.schema["properties"]}


def record_dreamer(database, folder):
    """A second lineage, in the middle of a dream, with a model and something on each of its own shelves."""

    def is_full(stored):
        return stored.outcome.next_step is Step.INTEGRATION and all(mind_figures_of(stored)["shelves"].values())

    with ModelServer(answer, usd_per_mtok=(0.1, 0.5)) as server, pytest.MonkeyPatch.context() as patch:
        give_a_head_start(patch, small_shelves=False)
        patch.chdir(folder)  # so that its candles' file has no folder in its name
        plan = learner(Path(), name="bob", credit=30)
        model = open_model(server.config(), database, plan.charter.daily_cap_micros, "bob")
        stored = Stored(database, plan, pace=1_000, ports={"model": lambda _: model})
        stored.start().post("forget", NEARLY_PROVED[-1].id)
        return mind_figures_of(stored.run_until(is_full))


def is_worth_recording(stored):
    state = stored.state
    return state.identity.generation == 1 and state.estate.book.open_positions and state.estate.book.orders


def record(folder):
    if (folder / "golem.db.gz").exists():
        raise SystemExit(f"Format {folder.name} is recorded already.")
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        with closing(open_database(Settings(home=Path(home), database_url=None))) as database:
            plan = plan_of(to="2023-01-05")
            placeless = replace(plan.charter, strategy=replace(plan.charter.strategy, path="stepper.py"))
            stored = Stored(database, replace(plan, charter=placeless), pace=1_000)  # a pace keeps the routine events
            stored.start().post("steer", "set usd=250")
            stored.run_until(is_worth_recording)
            Parting(database, stored.runner).write_manifests(lambda: True)
            stored.post("top_up", 5, request_id="waiting")
            (folder / "dreamer.json").write_text(json.dumps(record_dreamer(database, home), indent=2) + "\n")
            (folder / "expected.json").write_text(json.dumps(figures_of(stored), indent=2) + "\n")
        (folder / "golem.db.gz").write_bytes(gzip.compress((Path(home) / "golem.db").read_bytes(), mtime=0))


if __name__ == "__main__":
    record(Path(__file__).with_name(FORMATS[-1]))
