import gzip

import pytest

from golem.core import bounds
from golem.core.calendar import iso
from golem.core.candles import Candle
from golem.core.errors import BadInput
from golem.markets.candle_file import read_candles
from golem.markets.files.table import FileOptions

HEADER = "time,open,high,low,close,volume\n"
ROWS = "2023-01-01T00:00:00Z,10,12,9,11,5\n2023-01-01T01:00:00Z,11,11.5,10,10.25,0\n"
CLEAN = (HEADER + ROWS).encode()
LATER = "2023-01-01T02:00:00Z"


@pytest.fixture
def read(tmp_path):
    def from_bytes(content, **options):
        (tmp_path / "prices.csv").write_bytes(content)
        return read_candles(tmp_path / "prices.csv", FileOptions(**options))

    return from_bytes


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(gzip.compress(CLEAN), id="gzip"),
        pytest.param(b"\xef\xbb\xbf" + CLEAN, id="BOM"),
        pytest.param(CLEAN.replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(CLEAN.replace(b"\n", b"\r"), id="CR"),
        pytest.param(CLEAN.decode().encode("utf-16"), id="UTF-16"),
        pytest.param(CLEAN.decode().encode("utf-16-be"), id="UTF-16 with no mark"),
        *(pytest.param(CLEAN.replace(b",", gap), id=f"between {gap}") for gap in (b";", b"\t", b"|", b"  ", b", ")),
        pytest.param(CLEAN.replace(b"\n", b",\n") + b",,,,,,\n  \n", id="spare separators"),
        pytest.param(b"Open, high, low and close; of ETH\n\n" + CLEAN + b"Total,21,23.5,19,21.25,5\n", id="totals"),
        pytest.param(b"sep=,\n" + CLEAN + b'"Downloaded as of 01-02-2023"\n', id="footer"),
        pytest.param(CLEAN + CLEAN, id="two downloads joined"),
        pytest.param(
            "Datum;Uhrzeit;Eröffnung;Hoch;Tief;Schluss;Volumen\n"
            "01 Jan 2023;01:00;11,00 €;11,50 €;10,00 €;10,25 €;0\n"
            "01 Jan 2023;00:00;10,00 €;12,00 €;9,00 €;11,00 €;5\n".encode("cp1252"),
            id="a German spreadsheet",
        ),
        pytest.param(
            b"<TICKER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>\n"
            b"X,20230101,0,10,12,9,11,5\nX,20230101,10000,11,11.5,10,10.25,0\n",
            id="MetaStock",
        ),
        pytest.param(
            b"Price,Adj Close,Close,High,Low,Open,Volume\nTicker,E,E,E,E,E,E\nDatetime,,,,,,\n"
            b"2023-01-01 00:00:00+00:00,7,11,12,9,10,5\n2023-01-01 01:00:00+00:00,7,10.25,11.5,10,11,0\n",
            id="yfinance",
        ),
        pytest.param(
            b"unix,date,ETH.Open,ETH.High,ETH.Low,ETH.Close,Volume USDT,Volume ETH,Close time\n"
            b"1.67E+12,2023-01-01 00:00,10,12,9,11,55,5,\n1.67E+12,2023-01-01 01:00,11,11.5,10,10.25,1,0,\n",
            id="a rounded epoch and two volumes",
        ),
        pytest.param(
            b"Time (UTC+8),o,h,l,c,v\n2023-01-01 08:00,10,12,9,11,5\n2023-01-01 09:00,11,11.5,10,10.25,0\n",
            id="an offset in the header",
        ),
        pytest.param(
            b"close_time,o,h,l,c,v\n2023-01-01 01:00,10,12,9,11,5\n2023-01-01 02:00,11,11.5,10,10.25,0\n",
            id="stamped at the close",
        ),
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
        (f"{LATER},10,12,9,11", "5 values where 6 are expected"),
        (f"{LATER},1,010,12,9,11,5", "7 values"),
        (f'{LATER},"10"x,12,9,11,5', "quotation mark"),
        ("yesterday,10,12,9,11,5", "time is 'yesterday'"),
        ("1672538400,10,12,9,11,5", "time"),
        ("1701011200000,10,12,9,11,5", "time"),
        ("2300-01-01,10,12,9,11,5", "between 1970 and 2200"),
        ("2023-01-01T01:00:00Z,10,12,9,11,5", "comes twice, with different values at line 4"),
        ("2023-01-0", "1 values"),
        (",10,12,9,11,5", "time is empty"),
        (f"{LATER},null,null,null,null,null", "open is 'null'"),
        pytest.param("9" * 10_001, "over 10,000 characters", id="a long line"),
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
        pytest.param(ROWS.encode(), "line 1: no header .* --columns", id="no header and too few rows to tell"),
        pytest.param(CLEAN.replace(b"volume", b"close"), "one column named close, and has 2", id="a column twice"),
        pytest.param(b"time,open,high,low\n2023-01-01,1,2,1\n", "named close, and has none", id="no close"),
        pytest.param(b"n,open,high,low,close\n1,1,2,1,1\n", "needs a column named time", id="no time"),
        pytest.param(b"a,1,2,1,1\nb,1,2,1,1\n", "no column reads as a time", id="no header or time"),
        pytest.param(b"404: Not Found", "line 1: '404: Not Found' is not a candle", id="a failed download"),
        pytest.param(b"<!DOCTYPE html>", "is a web page", id="a web page"),
        pytest.param(bytes(range(256)), "is not text", id="binary"),
        pytest.param(f"{HEADER}{ROWS}closed today\n{LATER},1,1,1,1,1".encode(), "line 4", id="words between candles"),
        pytest.param(
            (HEADER + "".join(f"2023-0{month}-01,1,1,1,1,1\n" for month in range(1, 7))).encode(),
            "monthly",
            id="months",
        ),
        pytest.param(gzip.compress(CLEAN)[:-12], "damaged gzip", id="a cut gzip"),
        pytest.param(
            CLEAN + f"{LATER},1,1,1,1,1\n2023-01-01T02:05:00Z,1,1,1,1,1\n".encode(),
            "line 5: only 5m after line 4, in a file of 1h",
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


def test_skipped_rows_and_duplicates_are_reported(read, caplog):
    rows = f"{LATER},1,1,1,0,1\n2023-01-01T03:00Z,1,1,1,1,1\n2023-01-01T03:00Z,2,2,2,2,2\n{ROWS}"
    rows += "2023-01-01T05:00Z,1,1,1,1,\n2023-01-01T06:00Z,1,1,1,1,1\n2023-01-01T06:17Z,1,1,1,1,1\n"
    candles, _ = read(CLEAN + rows.encode(), skip_bad_rows=True)
    assert [iso(candle.time_s)[11:16] for candle in candles] == ["00:00", "01:00", "05:00", "06:00"]
    for report in (
        "line 4: close is 0. Skipped.",
        "line 5: 2023-01-01T03:00:00Z comes twice",
        "line 11: only 17m after line 10",
        "2 identical duplicates collapsed (the first at line 7)",
        "1 row out of order",
        "1 missing volume taken as 0 (at line 9)",
        "4 bad rows skipped",
    ):
        assert report in caplog.text


def test_a_clean_file_is_read_without_a_word(read, caplog):
    read(CLEAN)
    assert not caplog.text


def test_a_file_with_no_volume_says_so(read, caplog):
    candles, _ = read(b"date,open,high,low,close\n2023-01-01,1,2,1,2\n2023-01-02,2,2,1,1\n")
    assert ([candle.volume for candle in candles], "no volume column" in caplog.text) == ([0, 0], True)


def test_days_that_follow_daylight_saving_keep_one_length(read):
    days = ["09 00:00-05:00", "10 00:00-05:00", "11 00:00-05:00", "12 00:00-05:00", "13 00:00-04:00"]
    candles, candle_s = read((HEADER + "".join(f"2023-03-{day},1,1,1,1,1\n" for day in days)).encode())
    assert (iso(candles[-1].time_s), candle_s) == ("2023-03-13T05:00:00Z", 86_400)


@pytest.mark.parametrize(
    ("pattern", "count", "candle_s", "first", "last"),
    [
        ("Coinbase_ETHUSD_1h.csv", 298, 3600, "2019-05-22T16:00", "2019-06-04T01:00"),
        ("Coinbase_ETHUSD_d.csv", 298, 86_400, "2018-07-30T00:00", "2019-06-04T00:00"),
        ("eth-1h.csv", 300, 3600, "2020-11-18T00:00", "2020-11-30T12:00"),
        ("OHLCV_DOT-EUR*", 299, 7200, "2023-08-11T16:00", "2023-09-05T14:00"),
        ("Coinbase-BTC*", 118, 86_400, "2023-06-16T00:00", "2023-10-11T00:00"),
        ("Binance-ETH*", 580, 300, "2023-03-13T18:00", "2023-03-15T18:15"),
        ("*.feather", 8998, 3600, "2023-01-01T00:00", "2024-01-10T22:00"),
    ],
)
def test_files_as_their_publishers_saved_them_are_read_whole(real_data, pattern, count, candle_s, first, last):
    candles, size_s = read_candles(next((real_data / "as-saved").glob(pattern)))
    assert (len(candles), size_s) == (count, candle_s)
    assert (iso(candles[0].time_s)[:16], iso(candles[-1].time_s)[:16]) == (first, last)


@pytest.mark.parametrize(
    ("saved", "clean", "shared"),
    [
        ("Coinbase_ETHUSD_1h.csv", "eth-usd-1h-2017-2019.csv", 298),
        ("ETH_USDT-1h.feather", "eth-usdt-1h-2023.csv", 8759),
    ],
)
def test_a_publishers_file_equals_its_cleaned_copy(real_data, saved, clean, shared):
    both = set(read_candles(real_data / "as-saved" / saved)[0]) & set(read_candles(real_data / clean)[0])
    assert len(both) == shared


def test_a_close_past_its_range_by_a_floats_last_digit_is_no_flaw(read):
    candles, _ = read(CLEAN + f"{LATER},0.09999999999999999,0.3,0.1,0.30000000000000004,1".encode())
    assert (candles[-1].high, candles[-1].low) == (candles[-1].close, candles[-1].open)
