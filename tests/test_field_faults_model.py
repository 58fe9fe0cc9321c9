"""A fault that other agents have had in the field: a model that never gets anywhere, and is paid on every turn."""

from itertools import count
from pathlib import Path

from golem.assembly.planning import make_plan
from golem.assembly.runner import Runner
from golem.control import inspection
from golem.control.births import founding
from golem.core.events.trading import OwnerAlert
from golem.core.payloads import Step
from golem.store import records
from tests.models import Act, ModelServer
from tests.stacks import Home
from tests.world import candles_from, write_candles

HOLDER = Path(__file__).with_name("core") / "holder.py"


def test_a_useless_model_at_5_cents_a_call_gets_20_calls_at_most_across_a_restart_and_stops_still_work(tmp_path):
    data = write_candles(tmp_path / "prices.csv", candles_from([100, 101] * 15 + [85] * 3, candle_s=300))
    plan = make_plan({"name": "alice", "data": data, "strategy": HOLDER, "llm": True, "max_daily_cost_usd": 1}, ())
    useless = Act("Let me check that again.", tokens=(1, 200))
    with ModelServer(lambda request: useless, usd_per_mtok=(0, 250)) as server, Home(tmp_path) as home:
        founding.found(home.database, plan, 0)
        step = Step.VALIDATE_MANIFEST
        for enough in (lambda: len(server.requests) >= 10, lambda: False):
            # On this clock a batch asks after every tick whether to stop.
            runner = Runner(home.database, monotonic=count(0, 0.2).__next__, model=server.config())
            while step and not enough():
                step = runner.run("alice-g0", step, stop=enough).next_step
        told = [
            each.event.message for _, each in inspection.EventReader(home.database, "alice", [OwnerAlert.type]).read()
        ]
        with home.database.read() as connection:
            trades = records.trades(connection, "alice")
        assert 10 < len(server.requests) <= 20
        assert round(inspection.result(home.database, "alice").real_cost * 1_000_000) == server.bill_micros <= 1_000_000
    assert any("offline reasoner has taken over" in message and "not JSON" in message for message in told)
    assert trades[0].reason == "stop-loss"
