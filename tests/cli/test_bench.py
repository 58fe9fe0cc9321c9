"""Which parts `golem bench` runs, and how it shows them. The parts have tests of their own."""

import pytest

from golem.cli import benching
from golem.lab.bench.rows import of_rates
from tests.stacks import Home

EVERY_PART = ["replay", "live", "soak", "scale", "start"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    def instantly(names, *_):
        return ([of_rates(name, 60, "rival", 100, least=0.7 if name == "live" else 0.5)] for name in names)

    monkeypatch.setattr(benching, "measure_parts", instantly)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return Home(tmp_path)


@pytest.mark.parametrize(
    ("flags", "parts"),
    [
        ((), EVERY_PART),
        (("--data", "a.csv"), ["replay"]),
        (("--data", "a.csv", "--all"), EVERY_PART),
        (("--part", "soak", "--part", "start", "--part", "soak"), ["soak", "start"]),
    ],
)
def test_it_runs_what_is_named_or_else_everything(home, flags, parts):
    ran = home.golem("bench", *flags, "--json")
    assert [row["work"] for row in ran.json] == parts
    assert ("about 35 minutes" in ran.err) == (parts == EVERY_PART)


def test_the_table_says_which_targets_were_missed(home):
    lines = [line.split() for line in home.golem("bench", "--part", "replay", "--part", "live").out.splitlines()]
    assert [(words[0], words[4], words[-1]) for words in lines[1:]] == [
        ("replay", "0.60", "met"),
        ("live", "0.60", "MISSED"),
    ]
