from datetime import UTC, datetime, timedelta

import pytest

from golem.core.calendar import iso
from golem.core.errors import BadInput
from golem.markets.candle_file import read_candles
from golem.markets.files.table import FileOptions

MOMENTS = [datetime(2023, 1, 11, tzinfo=UTC) + timedelta(hours=6 * step) for step in range(12)]


@pytest.fixture
def read(tmp_path):
    def from_cells(times=("2023-01-01", "2023-01-02"), prices=("1",), gap=";", **options):
        rows = [[f'"{time}"', *[f'"{prices[at % len(prices)]}"'] * 4] for at, time in enumerate(times)]
        lines = [gap.join(row) for row in [["date", "open", "high", "low", "close"], *rows]]
        (tmp_path / "a.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_candles(tmp_path / "a.csv", FileOptions(**options))[0]

    return from_cells


@pytest.mark.parametrize(
    ("form", "ahead_h"),
    [
        ("%Y-%m-%d %I-%p", 0),
        ("%Y-%m-%d %H-%M-%S", 0),
        ("%Y-%m-%d %H:%M:%S UTC", 0),
        ("%Y-%m-%dT%H:%M:%S.000+0530", 5.5),
        ("%Y/%m/%d %H:%M -05:00", -5),
        ("%Y.%m.%d %H:%M", 0),
        ("%Y%m%d %H%M%S", 0),
        ("%Y%m%dT%H%M%SZ", 0),
        ("%Y%m%d%H%M", 0),
        ("%Y%m%d%H", 0),
        ("%d/%m/%Y %H:%M", 0),
        ("%d/%m/%y %H:%M", 0),
        ("%y-%m-%d %H:%M", 0),
        ("%m/%d/%Y %I:%M:%S %p", 0),
        ("%m/%d/%y, %I %p", 0),
        ("%d.%m.%Y %H:%M:%S.000 GMT+0100", 1),
        ("%d-%b-%y %H:%M", 0),
        ("%B %d, %Y %I:%M %p EST", -5),
        ("%a, %d %b %Y %H:%M:%S GMT", 0),
        ("%a %b %d %H:%M:%S UTC %Y", 0),
        ("%a %b %d %Y %H:%M:%S GMT+0100 (Central European Standard Time)", 1),
    ],
)
def test_each_spelling_gives_the_same_moments(read, form, ahead_h):
    candles = read([(moment + timedelta(hours=ahead_h)).strftime(form) for moment in MOMENTS])
    assert [candle.time_s for candle in candles] == [moment.timestamp() for moment in MOMENTS]


@pytest.mark.parametrize("form", ["{}", "{}.0", "{}000", "{}000000", "{}000000000", "{:,}", "{:.9e}"])
def test_epochs_are_read_in_any_unit(read, form):
    seconds = [int(moment.timestamp()) for moment in MOMENTS]
    assert [candle.time_s for candle in read([form.format(each) for each in seconds])] == seconds


def test_a_spreadsheets_days_are_rounded_to_the_minute_meant(read):
    times = [iso(candle.time_s) for candle in read(["44927", "44927,04167", "44927,08333"])]
    assert times == ["2023-01-01T00:00:00Z", "2023-01-01T01:00:00Z", "2023-01-01T02:00:00Z"]


def test_day_and_month_are_never_guessed(read):
    times = ["01/02/2023", "02/02/2023", "03/02/2023"]
    with pytest.raises(BadInput, match=r"line 2: .* 1 February 2023 or 2 January 2023.* --date-order dmy or"):
        read(times)
    assert iso(read(times, date_order="dmy")[-1].time_s) == "2023-02-03T00:00:00Z"
    with pytest.raises(BadInput, match="line 3: time is '13/02/2023', which is not a date in mdy order"):
        read(["12/02/2023", "13/02/2023"], date_order="mdy")


def test_one_late_date_settles_the_order_for_the_whole_file(read):
    moments = [datetime(2023, 2, 1, tzinfo=UTC) + timedelta(minutes=15 * step) for step in range(12 * 96 + 1)]
    assert read([moment.strftime("%d/%m/%Y %H:%M") for moment in moments])[0].time_s == moments[0].timestamp()


def test_dates_in_both_orders_are_refused(read):
    with pytest.raises(BadInput, match=r"line 4: '01/15/2023' has its day and month the other way"):
        read(["13/01/2023", "14/01/2023", "01/15/2023"])


@pytest.mark.parametrize("time", ["2023-02-30", "2023-01-03 25:00", "2023-01-03 13:00 PM", "2023-01-03 10:00 IST"])
def test_an_impossible_or_unclear_time_is_refused(read, time):
    with pytest.raises(BadInput, match="line 4: time is"):
        read(["2023-01-01", "2023-01-02", time])


@pytest.mark.parametrize(
    "cell",
    ["1,234.5", "1.234,5", "1234,50", "1\xa0234,5", "1'234.5", "$1,234.50", "1.234,50 €", "1.2345E+3", "1.2345K"],
)
def test_each_spelling_gives_the_same_number(read, cell):
    assert read(prices=[cell])[0].close == 1234.5


@pytest.mark.parametrize(("cell", "gap"), [("1,234", ","), ("1,234", ";"), ("1.234", ";"), ("1.234", "\t")])
def test_a_mark_that_could_mean_either_is_never_guessed(read, cell, gap):
    with pytest.raises(BadInput, match=r"line 2: .* Pass --decimal point or --decimal comma"):
        read(prices=[cell], gap=gap)
    assert {read(prices=[cell], gap=gap, decimal=mark)[0].close for mark in ("point", "comma")} == {1.234, 1234}


@pytest.mark.parametrize(("other", "expected"), [("999,5", 1234), ("1.25", 1.234), ("0.999", 1.234)])
def test_another_cell_settles_the_mark(read, other, expected):
    assert read(prices=["1.234", other])[0].close == expected


def test_a_cell_with_the_other_mark_is_a_bad_row(read):
    with pytest.raises(BadInput, match=r"line 4: open is '1\.5', which is not a number with a decimal comma"):
        read(["2023-01-01", "2023-01-02", "2023-01-03"], ["1,5", "1,5", "1.5"])
