"""golem run, which starts and stops a stack of its own."""

import os
import pty
import signal
import threading
from contextlib import suppress

import pytest

from golem.control import inspection
from tests.stacks import GOLEM, PATIENCE_S, THREE_LIVES, Home, eventually

FLAGS = ("--name", "alice", *THREE_LIVES, "--set", "fast=3", "--set", "slow=8")


def without_speed(result):
    return {key: value for key, value in result.items() if key != "ticks_per_second"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with Home(tmp_path_factory.mktemp("run")) as home:
        yield home, home.golem("run", *FLAGS, "--pace", 0, "--json", "--trades", home.folder / "run.csv")


def test_a_run_gives_the_result_and_the_trades_of_a_backtest(finished):
    home, ran = finished
    tested = home.golem("backtest", *FLAGS, "--json", "--trades", home.folder / "backtest.csv").json
    assert len(tested["generations"]) >= 3
    assert tested["trades"] >= 5
    assert without_speed(ran.json) == without_speed(tested)
    assert (home.folder / "run.csv").read_text() == (home.folder / "backtest.csv").read_text()


def test_a_run_links_to_its_workflow_and_stops_what_it_started(finished):
    home, ran = finished
    assert "/namespaces/default/workflows/golem%2Falice-g0" in ran.err
    assert home.processes() == []


@pytest.mark.parametrize("flags", [FLAGS, ("--name", "alice")], ids=["same flags", "name alone"])
def test_a_finished_lineage_prints_its_result_again(finished, flags):
    home, ran = finished
    again = home.golem("run", *flags, "--json")
    assert again.json == ran.json
    assert "alice has already finished" in again.err


def test_other_flags_under_a_taken_name_are_refused(finished):
    home, _ = finished
    assert "alice was founded with other settings" in home.golem("run", *FLAGS, "--seed", 1, code=2).err


def test_fresh_lives_the_same_life_under_a_new_name_and_tells_its_story(finished):
    home, first = finished
    ran = home.golem("run", "--name", "alice", "--fresh")
    assert "alice keeps its record. This run is named alice-2." in ran.err
    for told in ("made-up prices", "Bought", "Wrote its testament", "golem%2Falice-2-g1", first.json["digest"]):
        assert told in ran.out
    assert [each["name"] for each in home.golem("list", "--json").json] == ["alice", "alice-2"]


def test_loading_from_sql_before_every_step_changes_no_result(home):
    home.env["GOLEM_COLD_LOAD"] = "1"
    cold = home.golem("run", *FLAGS, "--pace", 0, "--json").json
    assert cold["digest"] == home.golem("backtest", *FLAGS, "--json").json["digest"]


def test_a_run_killed_three_times_ends_with_the_digest_of_a_backtest(home):
    def candles():
        return inspection.result(home.database, "alice").candles if inspection.find(home.database, "alice") else 0

    command = (GOLEM, "run", *FLAGS, "--pace", 60)
    with home.stalled_death("alice-g2"):  # so that it cannot end before a kill that comes late
        for goal in (30, 90, 160):  # one in each life
            home.start(*command)
            eventually(lambda goal=goal: candles() >= goal, f"candle {goal}")
            home.crash()
    assert home.start(*command).wait(PATIENCE_S) == 0, home.output
    assert "Resuming alice where it stopped." in home.output
    assert home.golem("backtest", *FLAGS, "--json").json["digest"] in home.output
    assert home.golem("audit", "alice", code=None).code == 0


def test_on_a_terminal_a_panel_shows_the_life_and_ctrl_c_stops_everything_with_a_warning(home):
    for name in ("worker", "workflows", "activities"):  # an owner's files, in the folder that Golem is run from
        (home.folder / f"{name}.py").write_text("raise SystemExit('the wrong module was imported')")
    home.env |= {"TERM": "xterm", "COLUMNS": "120"}
    screen, terminal = pty.openpty()
    command = (GOLEM, "run", "--name", "bob", "--strategy", "holder.py", "--pace", 2)
    run = home.start(*command, stdin=terminal, stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = bytearray()

    def read():
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as stream:
            while chunk := stream.read(4096):
                shown.extend(chunk)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    eventually(lambda: b"SYN worth" in shown, "the panel to show a position")
    run.send_signal(signal.SIGINT)
    assert run.wait(PATIENCE_S) == 130
    reader.join(PATIENCE_S)
    text = shown.decode()
    for told in ("Vitality", "of 2,880 candles", "Its stop is no longer watched", "golem run --name bob"):
        assert told in text
    assert text.rindex("\x1b[?25h") > text.rindex("\x1b[?25l")  # the cursor is given back
    assert home.processes() == []
    assert home.snapshot("bob").performance.positions
