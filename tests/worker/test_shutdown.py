import asyncio
import logging
import threading
from dataclasses import replace

import pytest

from golem.control import inspection
from golem.store.database import StoreUnavailable
from tests.stored import Live
from worker.shutdown import Phase, in_thread, phases_of, shut_down


class FakeWorker:
    def __init__(self, draining):
        self._draining, self.was_draining_at_shutdown = draining, None

    async def shutdown(self):
        self.was_draining_at_shutdown = self._draining.is_set()


def run(phases, caplog):
    caplog.set_level(logging.INFO, "golem.shutdown")
    asyncio.run(shut_down(phases))
    return [message for message in caplog.messages if message.startswith("Shutdown ")]


def test_ten_phases_fit_in_thirty_seconds_and_no_sale_starts_after_the_24th():
    phases = phases_of(None, None, None, None)
    assert len(phases) == 10
    assert sum(phase.budget_s for phase in phases) <= 30
    assert phases[4].name == "close critical positions"
    assert sum(phase.budget_s for phase in phases[:5]) <= 24


def test_a_shutdown_drains_the_worker_sells_what_is_in_danger_and_leaves_a_manifest(database, caplog):
    live, draining = Live(database).hold(), threading.Event()
    live.now_s, live.price, worker = live.now_s + 10, 80.0, FakeWorker(draining)
    patient = [replace(phase, budget_s=60) for phase in phases_of(worker, draining, database, live.runner)]
    told = run(patient, caplog)
    assert worker.was_draining_at_shutdown
    assert set(live.wallet) == {"USDC"}
    assert inspection.bardo_manifest(database, "alice")["settled_positions"] == ["SYN"]
    assert (len(told), told[-1]) == (10, "Shutdown 10 of 10, exit: stopped")
    assert not [line for line in told if "failed" in line]


def test_a_phase_that_overruns_is_cut_and_told_that_its_time_is_up(caplog):
    released, deadlines = threading.Event(), []

    def stuck(in_time):
        deadlines.append(in_time)
        return in_thread(lambda _: str(released.wait()))(in_time)

    try:
        told = run([Phase("stuck", 0.05, stuck), Phase("next", 60, in_thread(lambda in_time: f"{in_time()}"))], caplog)
    finally:
        released.set()
    assert told == ["Shutdown 1 of 2, stuck: cut after 0.05 s", "Shutdown 2 of 2, next: True"]
    assert not deadlines[0]()


@pytest.mark.parametrize("failure", [StoreUnavailable("out of order"), RuntimeError("out of order")], ids=repr)
def test_a_phase_that_fails_is_reported_and_the_rest_go_on(caplog, failure):
    def fail(_):
        raise failure

    told = run([Phase("broken", 60, in_thread(fail)), Phase("next", 60, in_thread(lambda _: "done"))], caplog)
    assert told == ["Shutdown 1 of 2, broken: failed: out of order", "Shutdown 2 of 2, next: done"]
