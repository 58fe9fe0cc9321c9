"""The commands that only read. No stack runs here, since they must work without one."""

import csv
import os
import subprocess

import pytest

from tests.stacks import GOLEM, PATIENCE_S, Home

COMPONENTS = "identity heartbeat vitality mood dream hypnagogia cognition performance memory clade economic death"
OLD = ("--credit", 1, "--to", "2024-01-09", "--set", "hold=30")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """`old` has ended after three lives, and `young` holds its first position."""
    with Home(tmp_path_factory.mktemp("looking")) as home:
        flags = {"strategy": home.holder, "credit": 1, "end": "2024-01-09", "settings": ["hold=30"]}
        home.live_without_a_stack("old", until=lambda _: False, pace=0, **flags)
        home.hold_without_a_stack("young")
        yield home


@pytest.fixture(scope="module")
def tested(home):
    return home.golem("backtest", "--name", "old", "--strategy", home.holder, *OLD, "--json").json


def test_list_shows_each_lineage_by_its_newest_golem(home):
    rows = home.golem("list", "--json").json
    assert [(row["golem_id"], row["lifecycle"], row["positions"]) for row in rows] == [
        ("old-g2", "dead", 0),
        ("young-g0", "active", 1),
    ]
    _, old, young = (line.split() for line in home.golem("list").out.splitlines())
    assert (old[:3], old[-2:]) == (["old", "g2", "dead"], ["cash", "paper"])
    assert (young[:3], young[-2:]) == (["young", "g0", "active"], ["SYN", "paper"])


def test_an_empty_home_says_how_to_begin(tmp_path):
    with Home(tmp_path) as empty:
        assert "golem run" in empty.golem("list").out
        assert empty.golem("list", "--json").json == []


def test_status_as_json_has_the_twelve_components_and_no_secret(home):
    ran = home.golem("status", "young", "--json")
    assert {*COMPONENTS.split(), "lifecycle"} <= set(ran.json)
    assert ran.json["performance"]["cash_usdc"] == pytest.approx(9000, abs=1)
    assert "secret" not in ran.out


def test_status_shows_the_position_and_warns_that_nothing_watches_it(home):
    out = home.golem("status", "young").out
    for told in ("young-g0 is active", "SYN worth", "$0.00 of it real", "The stack is down"):
        assert told in out


def test_a_name_means_the_newest_golem_and_an_id_means_that_one(home):
    newest, first = home.golem("status", "old").out, home.golem("status", "old-g0").out
    assert "old-g2 is dead" in newest
    assert "The stack is down" not in newest
    assert "old-g0 is dead" in first
    assert "old-g1 took over" in first


def test_trades_lists_the_whole_lineage_or_what_one_golem_closed(home, tested):
    trades = home.golem("trades", "old", "--json").json
    assert len(trades) == tested["trades"] > 3
    assert sum(trade["pnl"] for trade in trades) == pytest.approx(tested["final_equity"] - 10_000)
    assert [trade for n in range(3) for trade in home.golem("trades", f"old-g{n}", "--json").json] == trades
    out = home.golem("trades", "old").out
    assert f"{len(trades)} round trips" in out
    assert "held long enough" in out


def test_an_open_position_is_no_round_trip_but_its_buy_is_a_fill(home):
    assert "No round trip has closed. Still open:" in home.golem("trades", "young").out
    (fill,) = home.golem("trades", "young", "--fills", "--json").json
    assert fill["side"] == "buy"
    assert fill["size"] * fill["price"] + fill["fee"] == pytest.approx(1000, abs=0.5)
    assert fill["order_id"] in home.golem("trades", "young", "--fills").out


def test_trades_writes_a_csv_file(home, tested, tmp_path):
    ran = home.golem("trades", "old", "--csv", tmp_path / "old.csv")
    rows = list(csv.DictReader((tmp_path / "old.csv").read_text().splitlines()))
    assert (len(rows), ran.out) == (tested["trades"], "")


def test_logs_tells_a_lineage_in_order_across_its_generations(home):
    events = home.golem("logs", "old", "--json", "-n", 10_000).json
    places = [(event["golem_id"], event["sequence"]) for event in events]
    assert places == sorted(set(places))
    assert {golem_id for golem_id, _ in places} == {"old-g0", "old-g1", "old-g2"}
    assert home.golem("logs", "old", "--json", "-n", len(events) - 3).json == events[3:]
    assert len(home.golem("logs", "old", "-n", 4).out.splitlines()) == 4


def test_logs_leaves_routine_ticks_out_unless_asked(home):
    def types(*flags):
        return {event["type"] for event in home.golem("logs", "young", "--json", *flags).json}

    assert types() < types("--all")


def test_logs_ends_quietly_when_its_reader_has_gone(home):
    reading, writing = os.pipe()
    os.close(reading)
    logs = home.start(GOLEM, "logs", "old", stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert logs.communicate(timeout=PATIENCE_S)[1] == b""


def test_a_testament_says_what_became_of_the_positions(home):
    first, last = home.golem("testament", "old-g0").out, home.golem("testament", "old").out
    assert "1 handed to its successor" in first
    assert "The testament of old-g2" in last
    assert "1 sold for" in last
    assert home.golem("testament", "old", "--json").json["checksum"] in last


def test_lineage_shows_the_generations_that_a_backtest_has(home, tested):
    expected = {"name": "old", "generations": tested["generations"], "digest": tested["digest"]}
    assert expected.items() <= home.golem("lineage", "old", "--json").json.items()
    headings = [row for row in home.golem("lineage", "old").out.splitlines() if not row.startswith(" ")]
    assert headings == ["old-g0", "old-g1, heir of old-g0", "old-g2, heir of old-g1"]


def test_doctor_fails_while_a_position_is_unwatched(home):
    findings = {each["check"]: each for each in home.golem("doctor", "--json", code=1).json}
    assert [findings[check]["level"] for check in ("database", "stack", "golems")] == ["ok", "note", "problem"]
    assert "young-g0 holds a position that nothing is watching" in findings["golems"]["detail"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        *(((command, "yung"), "Did you mean young?") for command in ("status", "trades", "logs", "lineage", "kill")),
        (("status", "old-g3"), "no Golem named 'old-g3'"),
        (("status", "\udcff\x1b[2J"), "no Golem named"),
        (("testament", "young"), "one is written at death"),
        (("logs", "old", "--follow", "--json"), "cannot follow"),
        (("logs", "old", "-n", 0), "--lines"),
        (("trades", "old", "--csv", "."), "Cannot write"),
        (("steer", "young", "to the moon"), "Cannot act on"),
        (("steer", "young", "hold=0"), "hold"),
        (("steer", "young", "max_trade_usd=5"), "golem limit"),
        (("steer", "old-g0", "stop buying"), "has gone on to old-g2"),
        (("pause", "old"), "The lineage has ended"),
        (("limit", "young", "nonsense=1"), "nonsense"),
        (("top-up", "young", "-5"), "-5"),
        (("deposit", "young", "nan"), "nan"),
        (("withdraw", "young", "lots"), "lots"),
        (("kill",), "Give a name, or --all"),
        (("kill", "young", "--all"), "Give a name, or --all"),
        (("destroy", "young"), "Nothing was done"),
        (("destroy", "young", "--confirm", "old"), "Nothing was done"),
        (("create", "--name", "new"), "The stack is not running"),
        (("run", "--name", "young", "--pace", -1), "--pace must be"),
        (("run", "--market", "synthetic:live", "--pace", 1), "--pace applies to a replay"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_changes_nothing(home, words, cause):
    ran = home.golem(*words, code=2)
    assert cause in ran.err
    assert (ran.out, "\x1b" in ran.err) == ("", False)
    assert home.sql("SELECT * FROM commands WHERE accepted IS NULL") == []
    assert home.sql("SELECT name, killed FROM lineages ORDER BY name") == [("old", False), ("young", False)]


def test_killing_what_is_dead_already_says_how_it_died(home):
    ending = home.golem("kill", "old", "--json").json
    assert (ending["lifecycle"], ending["cause"], ending["flat"]) == ("dead", "data_ended", True)
