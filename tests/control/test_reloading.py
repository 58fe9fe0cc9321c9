"""Reloads, through the real runner, inbox and journal."""

import json
from dataclasses import replace
from itertools import count

import pytest
from sqlalchemy import event, func, select

from golem.assembly.planning import make_plan
from golem.assembly.plans.fingerprints import fingerprint
from golem.assembly.runner import Runner
from golem.control import inspection
from golem.control.births import founding
from golem.control.commanding import commands, reloading
from golem.core.errors import BadInput
from golem.core.payloads import CommandKind, Step
from golem.store import lineages, tables
from golem.store.audit import audit
from golem.store.codec import encode
from golem.store.database import Database
from golem.store.schema import bring_up_to_date
from tests.world import START_S, candles_from, write_candles

HOUR_S = 3600
HOLDER = """
from golem.strategies import *

class Holder(Strategy):
    size = param(100, low=1, high=1000)
    period = param(3)
    seen = state(0)
    note = state("old")
    exits = Exits(stop_loss=0.05)

    def on_candle(self, view):
        self.seen += 1
        return None if view.holding else Buy(usd=self.size)
"""
# It sells on the 15th candle of the lineage, and only if the count was kept and the average is warm.
SELLER = """
from golem.strategies import *

class Seller(Strategy):
    size = param(100, low=1, high=1000)
    period = param(8)
    seen = state(0)
    sold = state(False)
    average = indicator(lambda self: SMA(self.period))
    exits = Exits(stop_loss=0.04)

    def on_candle(self, view):
        self.seen += 1
        if self.seen == 15:
            return Sell(reason=f"mean {self.average.value}, size {self.size}")
"""
PEEKER = """
from golem.strategies import FrameStrategy

class Peeker(FrameStrategy):
    def populate_entry_trend(self, frame, metadata):
        frame["tomorrow"] = frame["close"].shift(-1)
        frame["enter_long"] = frame["tomorrow"] > frame["close"]
        return frame
"""


class Lineage:
    """Prices run 100, 101, 102 and so on. Each step of the runner is one tick."""

    def __init__(self, database, folder, source=HOLDER, cold=False, candles=20, settings=(), **fields):
        self.database, self.cold, self.file = database, cold, folder / "mine.py"
        self.file.write_text(source)
        data = write_candles(folder / "prices.csv", candles_from(range(100, 100 + candles)))
        self.flags = {"data": data, "strategy": self.file, **fields}, settings
        self.name = founding.found(database, self.plan(), 0).name
        self.restart()

    def plan(self):
        return make_plan(*self.flags)

    def restart(self):
        self.runner = Runner(self.database, self.cold, monotonic=count().__next__)

    @property
    def stored(self):
        return inspection.find(self.database, self.name)

    @property
    def estate(self):
        with self.database.read() as connection:
            return lineages.golem(connection, self.stored.newest_id).state.estate

    def read_inbox(self):
        return self.runner.run(self.stored.newest_id, Step.READ_INBOX)

    def run(self, candles=None):
        while not self.stored.ended:
            if candles and self.estate.performance.candles >= candles:
                break
            if step := self.read_inbox().next_step:
                self.runner.run(self.stored.newest_id, step, stop=lambda: True)
        return self

    def post(self, source):
        self.file.write_text(source)
        return reloading.post(self.database, self.name)

    def answer(self, receipt):
        self.read_inbox()
        return commands.answer_to(self.database, receipt)

    def reload(self, source):
        return self.answer(self.post(source))

    def command(self, kind, argument=""):
        return self.answer(commands.post(self.database, self.name, CommandKind(kind), argument))

    def sales(self):
        return [(trade.exit_s, trade.reason) for trade in inspection.trades(self.database, self.name)]

    def reloads_audited(self):
        with self.database.read() as connection:
            assert audit(connection, self.name).problems == []
            query = select(tables.audit.c.payload).where(tables.audit.c.kind == "owner.reload")
            return [json.loads(payload) for payload in connection.execute(query).scalars()]

    def rows(self):
        with self.database.read() as connection:
            counts = (select(func.count()).select_from(table) for table in (tables.commands, tables.documents))
            return [connection.execute(query).scalar() for query in counts]


@pytest.fixture
def sqlite(tmp_path):
    opened = Database(f"sqlite:///{tmp_path / 'only.db'}")
    bring_up_to_date(opened)
    yield opened
    opened.close()


SOLD = [(START_S + 15 * HOUR_S, "mean 110.5, size 250")]  # the 8 closes from 107 to 114


@pytest.mark.parametrize("cold", [False, True])
def test_new_code_takes_over_the_position_the_state_and_steered_values(database, tmp_path, cold):
    alice = Lineage(database, tmp_path, cold=cold).run(10)
    alice.command("steer", "size=250")
    before, old_sha256 = alice.estate, alice.stored.charter.strategy.sha256
    answer = alice.reload(SELLER)
    assert answer.text.splitlines()[1:] == [
        "State kept: seen.",
        "State dropped: note.",
        "State at its initial value: sold.",
        "Your values kept: size=250.",
        "Values from the file: period=8.",
        "Warmed up again on 10 past candles.",
    ]
    assert (alice.estate.book, alice.estate.cage) == (before.book, before.cage)
    assert before.book.open_positions
    assert alice.estate.strategy.exits.stop_loss == 0.04
    assert alice.run().sales() == SOLD
    (record,) = alice.reloads_audited()
    assert (record["old_sha256"], record["new_sha256"]) == (old_sha256, alice.plan().charter.strategy.sha256)


def test_a_reload_outlasts_a_crash_before_and_inside_its_commit_and_is_applied_once(database, tmp_path):
    alice = Lineage(database, tmp_path, settings=["size=250"]).run(10)
    old, receipt = alice.stored.charter, alice.post(SELLER)
    alice.file.unlink()
    alice.restart()

    def crash(connection, cursor, statement, *_):
        if statement.startswith("UPDATE lineages SET charter"):
            raise RuntimeError("power cut")

    event.listen(database.engine, "after_cursor_execute", crash)
    with pytest.raises(RuntimeError, match="power cut"):
        alice.read_inbox()
    event.remove(database.engine, "after_cursor_execute", crash)
    assert (alice.stored.charter, commands.answer_to(database, receipt)) == (old, None)
    assert alice.answer(receipt).accepted
    alice.restart()
    assert alice.run().sales() == SOLD
    assert len(alice.reloads_audited()) == 1


def test_a_worker_that_cached_the_old_code_runs_the_new(database, tmp_path):
    alice = Lineage(database, tmp_path, settings=["size=250"]).run(10)
    first = alice.runner
    alice.restart()
    alice.reload(SELLER)
    alice.runner = first
    assert alice.run().sales() == SOLD


def test_successors_run_the_new_code(sqlite, tmp_path):
    alice = Lineage(sqlite, tmp_path, settings=["size=250"], credit=0.42).run(8)
    assert alice.stored.newest_id.endswith("-g0")
    alice.reload(SELLER)
    assert not alice.run(14).stored.newest_id.endswith("-g0")
    assert alice.run().sales() == SOLD


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def broken(:", "mine.py, line 1"),
        ("import not_installed", "No module named 'not_installed'"),
        (SELLER.replace("self.average.value", "self.avrage.value"), "(?s)line 15.*avrage"),
        (SELLER.replace("0.04", "0.2"), "The cage holds the stop-loss at 0.05"),
        (SELLER + "\n    timeframe = '4h'", "wants 4h candles, but .* lives on 1h"),
        (SELLER + "\n    def objection(self): return 'too big' if self.size > 200 else None", "your values: size=250"),
        (HOLDER.replace("None if", "view.entry_prise if"), "entry_prise"),  # reached only once a buy has filled
        (PEEKER, "tomorrow"),
        ("while True: pass", "gave no answer in 1 seconds"),
    ],
)
def test_bad_code_is_refused_and_nothing_is_stored(sqlite, tmp_path, source, cause):
    timeout_s = 1 if "gave no answer" in cause else 60  # on a busy machine, an import alone can take a second
    alice = Lineage(sqlite, tmp_path, candles=30, settings=["size=250"], strategy_timeout_seconds=timeout_s).run(2)
    before = alice.stored
    with pytest.raises(BadInput, match=cause):
        alice.post(source)
    assert (alice.stored, alice.rows()) == (before, [0, 0])


def test_the_golem_checks_the_stop_again_against_a_cage_that_has_tightened_since(sqlite, tmp_path):
    alice = Lineage(sqlite, tmp_path).run(2)
    old = alice.stored.charter
    commands.post(sqlite, alice.name, CommandKind.LIMIT, "stop_loss_pct=0.02")
    answer = alice.reload(SELLER)
    assert (answer.accepted, alice.stored.charter) == (False, old)
    assert "The cage holds the stop-loss at 0.02" in answer.text
    assert json.loads(alice.run(5).estate.strategy.memory)["note"] == "old"


def test_code_that_fails_only_on_the_worker_leaves_the_old_code_running(sqlite, tmp_path):
    needed = tmp_path / "needed"
    needed.touch()
    alice = Lineage(sqlite, tmp_path).run(2)
    receipt = alice.post(SELLER + f"\n    def objection(self): open({str(needed)!r}).close()")
    needed.unlink()
    answer = alice.answer(receipt)
    assert not answer.accepted
    assert "FileNotFoundError" in answer.text
    assert json.loads(alice.run(5).estate.strategy.memory)["seen"] == 5


def test_a_reload_revives_a_strategy_whose_old_code_no_longer_loads(database, tmp_path):
    alice = Lineage(database, tmp_path, settings=["size=250"]).run(10)
    charter = alice.stored.charter
    rotten = replace(charter.strategy, sources={"mine.py": "import since_uninstalled"})
    with database.write() as connection:
        connection.execute(tables.lineages.update(), {"charter": encode(replace(charter, strategy=rotten))})
    alice.restart()
    assert "since_uninstalled" in alice.run(11).estate.strategy.fault
    assert "is running again" in alice.reload(SELLER).text
    assert alice.run().sales() == [(START_S + 16 * HOUR_S, "mean 111.5, size 250")]  # it missed one candle


def test_a_value_that_the_new_code_does_not_allow_gives_way_to_its_default(sqlite, tmp_path):
    alice = Lineage(sqlite, tmp_path, settings=["size=250"]).run(2)
    alice.command("pause")
    assert "Your values dropped: size=250." in alice.reload(SELLER.replace("high=1000", "high=200")).text
    assert alice.estate.strategy.values == {"size": 100, "period": 8}


@pytest.mark.parametrize("named", [{}, {"name": "alice"}])
def test_the_founding_flags_resume_it_while_the_reload_waits_and_after(sqlite, tmp_path, named):
    alice = Lineage(sqlite, tmp_path, settings=["size=250"], **named).run(2)

    def resumed():
        found = founding.found_or_find(sqlite, alice.plan(), 0, fresh=False)
        return found.lineage.name, found.is_new

    receipt = alice.post(SELLER)
    assert resumed() == (alice.name, False)
    alice.answer(receipt)
    assert resumed() == (alice.name, False)
    assert reloading.reloaded_as(sqlite, make_plan(alice.flags[0], ["size=251"])) is None
    assert reloading.reloaded_as(sqlite, make_plan(alice.flags[0], ["size=250", "stop_loss_pct=0.3"])) is None
    alice.file.write_text(HOLDER)
    assert resumed() == (alice.name, False)


def test_a_live_lineage_rehearses_on_made_up_candles(sqlite, tmp_path):
    founding.found(sqlite, make_plan({"name": "bob", "market": "synthetic:live"}), 0)
    file = tmp_path / "mine.py"
    file.write_text(SELLER.replace("average.value", "average.valu"))
    with pytest.raises(BadInput, match="failed in a rehearsal"):
        reloading.post(sqlite, "bob", file)
    file.write_text(SELLER)
    assert reloading.post(sqlite, "bob", file).golem_id == "bob-g0"


def test_where_the_file_lies_changes_neither_name_nor_fingerprint(tmp_path):
    charters = []
    for folder in (tmp_path / "here", tmp_path / "there"):
        folder.mkdir()
        (folder / "mine.py").write_text(HOLDER)
        charters.append(make_plan({"strategy": folder / "mine.py"}).charter)
    assert len({(charter.name, fingerprint(charter)) for charter in charters}) == 1


def test_it_says_what_to_do_when_there_is_no_file_to_read_again(sqlite, tmp_path):
    founding.found(sqlite, make_plan({"name": "bob"}), 0)
    with pytest.raises(BadInput, match=r"runs the template sma-cross.*golem reload bob FILE\.py"):
        reloading.post(sqlite, "bob")
    file = tmp_path / "mine.py"
    file.write_text(HOLDER)
    reloading.post(sqlite, "bob", file)
    plan = make_plan({"name": "old", "strategy": file})
    pathless = replace(plan.charter, strategy=replace(plan.charter.strategy, path=None))
    founding.found(sqlite, replace(plan, charter=pathless), 0)
    with pytest.raises(BadInput, match=r"does not record where mine\.py was read from"):
        reloading.post(sqlite, "old")
    file.unlink()
    with pytest.raises(BadInput, match=r"mine\.py, which is no longer there"):
        reloading.post(sqlite, "bob")
    commands.post(sqlite, "bob", CommandKind.KILL)
    with pytest.raises(BadInput, match="The lineage has ended"):
        reloading.post(sqlite, "bob")


def test_flags_that_leave_learning_out_resume_a_reloaded_lineage_that_was_founded_to_act(sqlite, tmp_path):
    alice = Lineage(sqlite, tmp_path, name="alice").run(2)
    alice.answer(alice.post(SELLER))
    advising = replace(alice.plan(), charter=replace(alice.plan().charter, learning="advise"))
    assert reloading.reloaded_as(sqlite, advising) is None
    assert reloading.reloaded_as(sqlite, replace(advising, advises_unasked=True)).name == "alice"
