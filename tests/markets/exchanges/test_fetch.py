import fcntl
import json

import pytest
from typer.testing import CliRunner

from golem.cli.fetching import app
from golem.control.fetching import Fetch, Wanted
from golem.core.errors import BadInput, GolemError
from golem.markets.exchanges.listing import parse_listing
from golem.markets.exchanges.saved import Gap
from tests.exchanges import HOUR, MONDAY

HEADER = "time,open,high,low,close,volume\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.csv"


def fetch(server, path, since=-700, until=None, candle_s=HOUR):
    """Times are hours from Monday."""
    server.now_s += 10
    since_s, until_s = (None if hours is None else MONDAY + hours * HOUR for hours in (since, until))
    wanted = Wanted(parse_listing(server.market), candle_s, since_s, until_s, path)
    return Fetch(wanted, server.link().client, lambda *_: None, lambda _: None).run()


def test_a_fetch_saves_the_finished_candles_of_the_period(server, path):
    assert fetch(server, path, -2).candles == 2
    rows = [f"2023-01-01T{hour}:00:00Z,2000.0,2001.0,1999.0,2000.0,5.0\n" for hour in (22, 23)]
    assert path.read_text() == "".join([HEADER, *rows])


@pytest.mark.parametrize("kept", [0, 9, len(HEADER), len(HEADER) + 7, 5_000, -1, -3])
def test_a_file_cut_anywhere_resumes_to_the_same_bytes(coinbase, path, kept):
    fetch(coinbase, path)
    whole = path.read_bytes()
    path.write_bytes(whole[:kept])
    fetch(coinbase, path)
    assert path.read_bytes() == whole


def test_an_older_file_grows_at_both_ends(server, path, tmp_path):
    server.price = lambda time_s: 2000.0 + time_s // HOUR % 50
    assert fetch(server, path, -400, -300).candles == 100
    assert fetch(server, path, None, -200).added == 100
    assert fetch(server, path).added == 500
    assert fetch(server, path).added == 0
    fetch(server, tmp_path / "whole.csv")
    assert path.read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert len(list(tmp_path.iterdir())) == 2


def test_an_outage_keeps_what_was_saved_and_the_next_run_finishes(coinbase, path):
    coinbase.replies_left = 1
    with pytest.raises(GolemError, match="the same command resumes"):
        fetch(coinbase, path)
    coinbase.replies_left = None
    fetched = fetch(coinbase, path)
    assert (fetched.candles, fetched.added, fetched.gaps) == (700, 401, [])


def test_gaps_and_a_late_listing_are_reported(coinbase, path):
    coinbase.listed_s, coinbase.missing = MONDAY - 100 * HOUR, {MONDAY - 9 * HOUR, MONDAY - 8 * HOUR}
    fetched = fetch(coinbase, path)
    assert (fetched.candles, fetched.gaps) == (98, [Gap(MONDAY - 9 * HOUR, 2)])
    assert "no candle before 2022-12-28T20:00:00Z" in fetched.warnings[0]


def test_the_last_candle_of_a_pair_that_stopped_long_ago_is_kept(coinbase, path):
    coinbase.missing = {MONDAY - hours * HOUR for hours in range(100)}
    assert fetch(coinbase, path).last_s == MONDAY - 100 * HOUR


def test_kraken_says_how_far_back_it_reaches(kraken, path):
    with pytest.raises(BadInput, match="only its latest 720 candles"):
        fetch(kraken, path, -2_000, -1_000)
    assert not path.exists()
    fetched = fetch(kraken, path, -2_000)
    assert fetched.candles == 719
    assert "coinbase:ETH-USD" in fetched.warnings[0]
    kraken.now_s += 1_000 * HOUR
    with pytest.raises(BadInput, match=r"cannot be continued.*only its latest 720"):
        fetch(kraken, path)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("my notes", "not written by golem fetch"),
        (HEADER + "2023-01-01 00:00,1,1,1,1,1\n", "line 2"),
        (HEADER + "x" * 5_000, "line 2"),
        (HEADER + "2023-01-01T01:00:00Z,1,1,1,1,1\n2023-01-01T00:00:00Z,1,1,1,1,1\n", "line 3"),
        (HEADER + "2023-01-01T00:00:00Z,1,1,1,1,1\n2023-01-01T01", "another exchange, pair or timeframe"),
    ],
    ids=range(5),
)
def test_a_foreign_file_is_left_as_it_was(coinbase, path, text, said):
    path.write_text(text)
    with pytest.raises(BadInput, match=said):
        fetch(coinbase, path)
    assert path.read_text() == text


@pytest.mark.parametrize(("candle_s", "held"), [(900, "15m"), (4 * HOUR, "4h")])
def test_timeframes_are_never_mixed(coinbase, path, candle_s, held):
    fetch(coinbase, path, -48, -24, candle_s)
    with pytest.raises(BadInput, match=f"holds {held} candles, not 1h"):
        fetch(coinbase, path)


def test_two_fetches_do_not_write_one_file(coinbase, path):
    with path.open("w") as first:
        fcntl.flock(first, fcntl.LOCK_EX)
        with pytest.raises(BadInput, match="Another golem fetch"):
            fetch(coinbase, path)


def test_the_command_names_its_file_shows_progress_and_prints_one_json_value(coinbase, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    coinbase.missing = {MONDAY - 30 * HOUR}
    words = ["coinbase:ethusd", "--since", "2022-12-01", "--until", "2023-01-01"]
    ran = CliRunner().invoke(app, [*words, "--json"])
    told = json.loads(ran.stdout)
    assert (told["path"], told["candles"], told["last"]) == ("eth-usd-1h.csv", 31 * 24 - 1, "2022-12-31T23:00:00Z")
    assert told["gaps"] == [{"from": "2022-12-31T18:00:00Z", "candles": 1}]
    assert "100%" in ran.stderr
    again = CliRunner().invoke(app, words).stdout
    assert "(0 new)" in again
    assert "1 from 2022-12-31T18:00:00Z" in again


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("coinbase:ETH-USD", "--since 2023-01-01"),
        ("coinbase:ETH-USD --since yesterday", "Write it like"),
        ("coinbase:ETH-USD --since 2022-02-01 --until 2022-01-01", "earlier than --until"),
        ("coinbase:ETH-USD --since 2001-01-01 --timeframe 1m", "at most"),
        ("coinbase:ETH-USD --since 2022-01-01 --timeframe 30s", "whole number of minutes"),
        ("coinbase:ETH-USD --since 2022-01-01 --out no/where.csv", "cannot be written"),
        ("coinbase:ETH-USD --since 2022-01-01 --out .", "not a plain file"),
        ("coinbase:NOPE-USD --since 2022-01-01", "does not list NOPE-USD"),
    ],
)
def test_bad_input_says_the_way_out_and_leaves_no_file(coinbase, tmp_path, monkeypatch, words, said):
    monkeypatch.chdir(tmp_path)
    failure = CliRunner().invoke(app, words.split()).exception
    assert isinstance(failure, BadInput)
    assert said in str(failure)
    assert list(tmp_path.iterdir()) == []
