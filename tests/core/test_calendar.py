import pytest

from golem.core.calendar import duration_text, iso, parse_time, parse_timeframe, timeframe_text
from golem.core.errors import BadInput


@pytest.mark.parametrize("text", ["2023-01-01", "2023-01-01T00:00:00Z", "2023-01-01 00:00", "2023-01-01T02:00+02:00"])
def test_a_time_is_utc_unless_it_says_otherwise(text):
    assert parse_time(text) == 1_672_531_200
    assert iso(1_672_531_200) == "2023-01-01T00:00:00Z"


@pytest.mark.parametrize(
    ("text", "span_s"), [("45s", 45), ("90m", 5400), ("4h", 14_400), ("1d", 86_400), ("1w", 604_800)]
)
def test_a_timeframe_reads_and_prints_alike(text, span_s):
    assert (parse_timeframe(text), timeframe_text(span_s)) == (span_s, text)


@pytest.mark.parametrize("text", ["", "0h", "1M", "h", "1.5h", "-1d", 60])
def test_anything_else_is_no_timeframe(text):
    with pytest.raises(BadInput, match="like 5m"):
        parse_timeframe(text)


def test_a_duration_takes_a_unit_that_it_fills_twice():
    texts = [duration_text(span_s) for span_s in (90, 600, 3600, 86_400, 259_200)]
    assert texts == ["90 seconds", "10 minutes", "1 hour", "24 hours", "3 days"]
