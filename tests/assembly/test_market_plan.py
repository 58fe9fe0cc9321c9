import pytest

from golem.assembly.manifest import Manifest
from golem.assembly.plans.market_plan import plan_market
from golem.cli.flags import LifeFlags
from golem.core.calendar import HOUR_S, iso
from golem.core.errors import BadInput

UNCLEAR = "".join(f"01/02/2023 0{hour}:00;1.100;1.200;1.300;{min(hour, 1)}.000\n" for hour in range(3))
SETTLED = {"columns": "time, close, open, high, low", "date_order": "dmy", "decimal": "comma", "skip_bad_rows": True}


def test_a_longer_candle_that_the_file_begins_partway_through_is_dropped(tmp_path):
    rows = "".join(f"2023-01-01T{hour:02}:00Z,{hour},{hour},{hour},{hour}\n" for hour in range(1, 14))
    (tmp_path / "a.csv").write_text(f"time,open,high,low,close\n{rows}")
    _, candles = plan_market(Manifest(data=tmp_path / "a.csv"), 4 * HOUR_S)
    assert [(candle.open, candle.close) for candle in candles] == [(4, 7), (8, 11)]


def test_flags_and_manifest_fields_settle_a_file_alike(tmp_path):
    (tmp_path / "a.csv").write_text(UNCLEAR)
    (tmp_path / "a.toml").write_text(
        'data = "a.csv"\ncolumns = ["time", "close", "open", "high", "low"]\n'
        'date_order = "dmy"\ndecimal = "comma"\nskip_bad_rows = true\n'
    )
    candles = LifeFlags(data=tmp_path / "a.csv", **SETTLED).plan().candles
    assert (iso(candles[0].time_s), candles[0][1:]) == ("2023-02-01T01:00:00Z", (1200, 1300, 1000, 1100, 0))
    assert LifeFlags(manifest=tmp_path / "a.toml").plan().candles == candles
    assert LifeFlags(manifest=tmp_path / "a.toml", market="synthetic").plan().charter.market.kind == "synthetic"


def test_a_files_options_need_a_file():
    with pytest.raises(BadInput, match="Name one with --data"):
        LifeFlags(skip_bad_rows=True).plan()


def test_a_manifest_copied_from_a_page_is_read(tmp_path):
    (tmp_path / "a.toml").write_bytes('```toml\rname\xa0= "alice"\r```\r'.encode())
    assert LifeFlags(manifest=tmp_path / "a.toml").plan().charter.name == "alice"
