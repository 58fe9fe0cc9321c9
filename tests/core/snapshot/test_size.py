"""A snapshot stays under 50 KB."""

import json
import time
from contextlib import closing

import pytest

from golem.assembly.planning import make_plan
from golem.assembly.runner import Runner
from golem.control import inspection
from golem.control.births.founding import found
from golem.core import bounds
from golem.core.calendar import iso
from golem.core.payloads import Step
from golem.core.snapshot.components import Snapshot
from golem.core.snapshot.fitting import fitted
from golem.core.visibility import Visibility, project
from golem.markets.synthetic import START_S
from golem.store.database import Database, sqlite_url
from golem.store.schema import bring_up_to_date
from tests.samples import filled
from tests.stored import Stored, plan_of


def size_of(snapshot):
    return len(json.dumps(project(snapshot, Visibility.INTERNAL)))


@pytest.mark.parametrize("letter", ["a", '"', "\x01", "\U0001f5ff"])
def test_with_every_list_full_and_every_text_at_its_longest_a_snapshot_is_cut_to_fit(letter):
    full = filled(Snapshot, letter * bounds.COMMAND_CHARS, -123_456_789_012.12345, bounds.SNAPSHOT_LIST_ITEMS)
    cut = fitted(full)
    assert size_of(cut) < 50_000 < size_of(full)
    assert cut.performance.nav_usdc == full.performance.nav_usdc
    assert cut.dream.active_hypotheses[0].description.startswith(letter)


def test_a_snapshot_that_fits_is_left_whole():
    small = filled(Snapshot)
    assert fitted(small) is small


def test_what_is_served_has_been_cut_to_fit(tmp_path):
    with closing(Database(sqlite_url(tmp_path / "golem.db"))) as database:
        bring_up_to_date(database)
        life = Stored(database, plan_of()).start().load().life
        life.state.estate.strategy.fault = "Traceback" * 10_000
        life.commit()
        assert size_of(inspection.status(database, "alice").snapshot) < 50_000


@pytest.mark.slow
@pytest.mark.timeout(1_800)
def test_a_snapshot_stays_under_50_kb_through_100_000_ticks_with_the_mind_on(tmp_path):
    fields = {"name": "old", "market": "synthetic:night", "to": iso(START_S + 110_000 * 300), "immortal": True}
    with closing(Database(sqlite_url(tmp_path / "golem.db"))) as database:
        bring_up_to_date(database)
        found(database, make_plan(fields, ("fast=3", "slow=8", "fee_bps=0", "slippage_bps=0")), 0)
        runner, step, sizes = Runner(database, monotonic=time.process_time), Step.READ_INBOX, {0: 0}
        while max(sizes) < 100_000:
            step = runner.run("old-g0", step).next_step
            snapshot = inspection.status(database, "old").snapshot
            sizes[snapshot.tick] = size_of(snapshot)
    print(f"{sizes[snapshot.tick]:,} bytes at tick {snapshot.tick:,}; at most {max(sizes.values()):,}")
    assert snapshot.dream.lifetime_cycles > 100
    assert snapshot.memory.episode_count > 1_000
    assert max(sizes.values()) < 50_000
