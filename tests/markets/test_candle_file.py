import gzip

import pytest

from golem.core import bounds
from golem.core.candles import Candle
from golem.core.errors import BadInput
from golem.markets.candle_file import read_candles

HEADER = "time,open,high,low,close,volume\n"
ROWS = "2023-01-01T00:00:00Z,10,12,9,11,5\n2023-01-01T01:00:00Z,11,11.5,10,10.25,0\n"
CLEAN = (HEADER + ROWS).encode()
LATER = "2023-01-01T02:00:00Z"


@pytest.fixture
def read(tmp_path):
    def from_bytes(content):
        (tmp_path / "prices.csv").write_bytes(content)
        return read_candles(tmp_path / "prices.csv")

    return from_bytes


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(gzip.compress(CLEAN), id="gzip"),
        pytest.param(b"\xef\xbb\xbf" + CLEAN, id="BOM"),
        pytest.param(CLEAN.replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(CLEAN.replace(b"\n", b"\n\n").rstrip(), id="blank lines"),
        pytest.param(
            b"Close, Time,Low,High,Open,Volume,Note\n"
            b'"11",2023-01-01,9,12,10,5,a\n10.25,2023-01-01 01:00,10,11.5,11,0,\n',
            id="columns by name",
        ),
    ],
)
def test_the_same_candles_come_from_each_form(read, content):
    expected = [Candle(1_672_531_200, 10, 12, 9, 11, 5), Candle(1_672_534_800, 11, 11.5, 10, 10.25, 0)]
    assert read(content) == (expected, 3600)


def test_a_missing_candle_is_not_filled_in(read):
    candles, candle_s = read(CLEAN + b"2023-01-01T05:00:00Z,1,1,1,1,1\n")
    assert (len(candles), candle_s) == (3, 3600)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"{LATER},10,12,9,0,5", "close is 0"),
        (f"{LATER},10,12,-9,11,5", "low is -9"),
        (f"{LATER},NaN,12,9,11,5", "open is nan"),
        (f"{LATER},10,,9,11,5", "high is empty"),
        (f"{LATER},10,12,9,n/a,5", "close is 'n/a'"),
        (f"{LATER},10,9,12,11,5", "below low"),
        (f"{LATER},10,12,9,13,5", "outside"),
        (f"{LATER},10,12,9,11,-5", "volume is -5"),
        (f"{LATER},10,12,9,11", "5 values where the header has 6"),
        (f"{LATER},1,010,12,9,11,5", "7 values"),
        (f'{LATER},"10"x,12,9,11,5', "expected"),
        ("yesterday,10,12,9,11,5", "time is 'yesterday'"),
        ("1672538400,10,12,9,11,5", "time"),
        ("1701011200000,10,12,9,11,5", "time"),
        ("2300-01-01,10,12,9,11,5", "between 1970 and 2200"),
        ("2023-01-01T01:00:00Z,10,12,9,11,5", "comes twice"),
        ("2023-01-01T00:30:00Z,10,12,9,11,5", "oldest first"),
        pytest.param("9" * 1001, "over 1,000 characters", id="a long line"),
    ],
)
def test_a_broken_row_is_refused_with_its_line(read, row, cause):
    with pytest.raises(BadInput, match=rf"^prices\.csv, line 5: .*{cause}"):
        read(f"{HEADER}\n{ROWS}{row}\n".encode())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param(b"", "has 0 candles", id="empty"),
        pytest.param(CLEAN[: CLEAN.rindex(b"2023")], "It takes two", id="one candle"),
        pytest.param(ROWS.encode(), "line 1: the header", id="no header"),
        pytest.param(CLEAN.replace(b",", b";"), "line 1: the header", id="semicolons"),
        pytest.param(CLEAN.replace(b"volume", b"close"), "one column named close", id="a column twice"),
        pytest.param(CLEAN.decode().encode("utf-16"), "line 1", id="UTF-16"),
        pytest.param(gzip.compress(CLEAN)[:-12], "damaged gzip", id="a cut gzip"),
        pytest.param(
            CLEAN + f"{LATER},1,1,1,1,1\n2023-01-01T02:05:00Z,1,1,1,1,1\n".encode(),
            "line 5: only 5m after the row above, in a file of 1h",
            id="mixed sizes",
        ),
    ],
)
def test_a_file_in_another_form_is_refused_and_never_misread(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


@pytest.mark.parametrize(("bound", "size"), [("CANDLES", 1), ("CANDLE_FILE_BYTES", len(CLEAN) - 1)])
def test_a_file_past_a_limit_is_refused_however_small_it_zips(read, monkeypatch, bound, size):
    monkeypatch.setattr(bounds, bound, size)  # the real limits take a quarter of a gigabyte to reach
    with pytest.raises(BadInput, match=r"limit of .* Split"):
        read(gzip.compress(CLEAN))


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_a_path_that_is_no_file_is_named(tmp_path, name):
    with pytest.raises(BadInput, match=f"Cannot read {tmp_path}"):
        read_candles(tmp_path / name)


def test_files_as_their_publishers_saved_them_are_refused_by_name(real_data):
    paths = list((real_data / "as-saved").iterdir())
    assert paths
    for path in paths:
        with pytest.raises(BadInput, match=f"^{path.name}, line"):
            read_candles(path)
