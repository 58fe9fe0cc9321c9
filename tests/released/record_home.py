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

from golem.assembly.parting import Parting
from golem.control import inspection
from golem.control.home import open_database
from golem.control.settings import Settings
from golem.store.schema import FORMATS
from tests.stored import Stored, plan_of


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
            (folder / "expected.json").write_text(json.dumps(figures_of(stored), indent=2) + "\n")
        (folder / "golem.db.gz").write_bytes(gzip.compress((Path(home) / "golem.db").read_bytes(), mtime=0))


if __name__ == "__main__":
    record(Path(__file__).with_name(FORMATS[-1]))
