import gzip
import json
from math import isnan

import pandas as pd
import pytest

from golem.core.calendar import parse_time
from golem.core.errors import BadInput
from golem.markets.candle_file import read_candles
from golem.markets.chain_files import read_gas, read_pool, read_rates
from golem.markets.chain_history import ChainHistory, unpack_history
from golem.markets.files.table import FileOptions
from tests import defi_files
from tests.defi_files import POOL_HEADER, price_of, rows_in
from tests.world import START_S

PLAIN = FileOptions()
POOL = f"""{POOL_HEADER}
2023-01-01 00:00:00,201149,201147,201147,201150,3678560000,1000000000000000000,2402545990706448841
2023-01-01 00:01:00,201140,201149,201145,201149,0,20000000000000000000,2500000000000000000
2023-01-01 00:02:00,201140,201140,201140,201140,0,0,2500000000000000000
"""
COIN_FIRST = f"""{POOL_HEADER}
2023-01-01 00:00:00,-201149,-201147,-201150,-201147,1000000000000000000,3678560000,2402545990706448841
2023-01-01 00:01:00,-201140,-201149,-201149,-201145,20000000000000000000,0,2500000000000000000
2023-01-01 00:02:00,-201140,-201140,-201140,-201140,0,0,2500000000000000000
"""
RATES = """block_timestamp,liquidity_rate,variable_borrow_rate,liquidity_index
2023-01-01 00:00:00,0.04,0.05,1.02
2023-01-01 00:01:00,0.03,0.06,1.0200001
2023-01-01 00:02:00,0,0,1.0200002
"""
GAS = "block_timestamp,gas_price\n2023-01-01 00:00:00,53.5\n2023-01-01 00:01:00,41.25\n2023-01-01 00:02:00,9\n"


def records(text):
    header, *rows = (line.split(",") for line in text.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def with_times(text, *times):
    for minute, time in enumerate(times):
        text = text.replace(f"2023-01-01 00:0{minute}:00", str(time))
    return text


SAVED = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "UTF-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "a title and a total": lambda text: f"Polygon, by the minute\n\n{text}Total,1\n",
    "two downloads joined": lambda text: text + text,
    "newest first": lambda text: "\n".join([text.splitlines()[0], *text.splitlines()[:0:-1]]),
    "a header in capitals": lambda text: text.upper(),
    "an index column": lambda text: "\n".join(f"{at or ''},{line}" for at, line in enumerate(text.splitlines())),
    "epochs": lambda text: with_times(text, *(1_000 * (START_S + 60 * minute) for minute in range(3))),
    "another zone": lambda text: with_times(text, *(f"2023-01-01T02:0{minute}:00+02:00" for minute in range(3))),
    "date and time apart": lambda text: "date,time," + text.partition(",")[2].replace(" ", ","),
    "JSON": lambda text: json.dumps({"data": {"rows": records(text)}}),
    "JSON lines": lambda text: "\n".join(map(json.dumps, records(text))),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("text", [POOL, COIN_FIRST], ids=["dollar first", "coin first"])
def test_a_pools_ticks_become_candles_whichever_token_is_first(saved, text, caplog):
    candles, candle_s = read_candles(saved(text))
    assert (candle_s, [candle.time_s - START_S for candle in candles]) == (60, [0, 60, 120])
    assert candles[0].close == pytest.approx(1839.28, abs=0.005)
    assert candles[0][1:5] == pytest.approx([price_of(tick) for tick in (201147, 201147, 201150, 201149)])
    assert [candle.volume for candle in candles] == pytest.approx([3, 20, 0], rel=1e-5)
    assert candles[1].high == candles[1].close == pytest.approx(price_of(201140))  # beyond its lowestTick
    assert "moved out to the open or the close in 1 of its rows" in caplog.text


def test_both_token_orders_give_the_same_history(saved):
    dollar_first, coin_first = (repr(read_pool(saved(text), PLAIN)) for text in (POOL, COIN_FIRST))
    assert dollar_first == coin_first


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize(
    ("read", "text"),
    [(read_candles, POOL), (read_pool, POOL), (read_rates, RATES), (read_gas, GAS)],
    ids=["candles", "pool", "rates", "gas"],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved, read, text, form):
    assert repr(read(saved(SAVED[form](text)), PLAIN)) == repr(read(saved(text), PLAIN))


def test_a_feather_file_reads_like_the_clean_one(saved, tmp_path):
    pd.read_csv(saved(GAS), parse_dates=[0]).to_feather(tmp_path / "gas.feather")
    assert [row.gwei for row in read_gas(tmp_path / "gas.feather", PLAIN).rows] == [53.5, 41.25, 9]


def test_a_pool_without_a_header_is_read_once_its_columns_are_named(saved):
    named = FileOptions(columns=tuple(POOL_HEADER.split(",")))
    assert read_candles(saved(POOL.partition("\n")[2]), named) == read_candles(saved(POOL))


def test_a_flag_settles_only_what_a_file_leaves_in_doubt(saved):
    doubtful = "time;gas_price\n01/02/2023 00:00;1,250\n01/02/2023 00:01;2,500\n"
    told = FileOptions(date_order="dmy", decimal="comma")
    assert read_gas(saved(doubtful), told).rows[0] == (parse_time("2023-02-01"), 1.25)
    assert read_gas(saved(GAS), told).rows[0] == (START_S, 53.5)
    with pytest.raises(BadInput, match="--date-order"):
        read_gas(saved(doubtful), PLAIN)


def test_a_minute_left_empty_takes_the_tick_and_the_liquidity_before_it(saved, caplog):
    empty = f"{POOL_HEADER}\n2022-12-31 23:59:00,,,,,0,0,\n{POOL.partition(chr(10))[2]}2023-01-01 00:03:00,,,,,,,\n"
    rows = read_pool(saved(empty), PLAIN).rows
    assert (rows[0].time_s, rows[-1][:6]) == (START_S, (START_S + 180, -201140, -201140, 0, 0, 2.5e18))
    assert "taken from the row before" in caplog.text


def test_utilization_is_estimated_from_the_two_rates_and_the_share_that_aave_keeps(saved, caplog):
    first, second, idle = (row.utilization for row in read_rates(saved(RATES), PLAIN).rows)
    assert (first, second, isnan(idle)) == (pytest.approx(0.8 / 0.9), pytest.approx(0.5 / 0.9), True)
    assert "Set aave_reserve_factor unless Aave kept 0.1" in caplog.text


def test_the_contracts_own_scales_are_recognised(saved):
    rays = f"time,liquidityRate,liquidityIndex\n{START_S},{4 * 10**25},{102 * 10**25}\n{START_S + 60},0,{103 * 10**25}"
    assert read_rates(saved(rays), PLAIN).rows[0][1:3] == pytest.approx((0.04, 1.02))
    wei = f"time,gas_price\n{START_S},{53 * 10**9}\n{START_S + 60},{41 * 10**9}"
    assert [row.gwei for row in read_gas(saved(wei), PLAIN).rows] == [53, 41]


@pytest.mark.parametrize(
    ("read", "text", "complaint"),
    [
        (read_candles, POOL.replace("inAmount1", "other"), "has no column named inAmount1"),
        (read_candles, POOL.replace(",2011", ",561"), "not those of a coin with 18 decimals"),
        (read_candles, POOL.replace("201150", "999999"), "line 2: highestTick is 999999"),
        (read_candles, POOL.replace("201150", "800000"), "row of 2023-01-01T00:00:00Z the low is"),
        (read_candles, POOL.replace(",0,2000", ",-5,2000"), "line 3: inAmount0 is -5"),
        (read_candles, POOL_HEADER, "has 0 rows"),
        (read_pool, GAS, "Is it a Uniswap V3 pool's history"),
        (read_rates, POOL, "has no column named liquidity_rate or liquidity_index"),
        (read_rates, RATES.replace(",0.0", ",", 4), "Write 4.5% as 0.045"),
        (read_rates, RATES.replace("1.0200001", ""), "line 3: liquidity_index is empty"),
        (read_rates, json.dumps(records(GAS)), "no list of rows with a liquidity_rate"),
        (read_gas, GAS.replace("41.25", "dear"), "line 3: gas_price is 'dear'.*--skip-bad-rows"),
        (read_gas, GAS.replace("41.25", "41,25"), "line 3: it has 3 values where 2 are expected"),
        (read_gas, GAS.replace("00:01:00", "00:61:00"), "line 3: time is"),
        (read_gas, GAS.replace("00:01:00", "00:00:00"), "comes twice"),
        (read_gas, GAS.replace("block_timestamp", "block"), "no column named timestamp"),
    ],
)
def test_a_flaw_is_refused_with_its_place(saved, read, text, complaint):
    with pytest.raises(BadInput, match=f"^file.csv.*{complaint}"):
        read(saved(text), PLAIN)


def test_a_bad_row_is_left_out_when_the_owner_says_so(saved, caplog):
    rows = read_gas(saved(GAS.replace("41.25", "dear")), FileOptions(skip_bad_rows=True)).rows
    assert ([row.gwei for row in rows], "1 bad row skipped" in caplog.text) == ([53.5, 9], True)


def test_a_history_comes_back_exactly_from_its_bytes(saved):
    history = ChainHistory(read_pool(saved(POOL), PLAIN), gas=read_gas(saved(GAS), PLAIN))
    again = unpack_history(history.pack())
    assert (again.gas, again.pool.row_s, list(again.rates.rows)) == (history.gas, 60, [])
    assert [row[:6] for row in again.pool.rows] == [row[:6] for row in history.pool.rows]


def test_the_published_pool_is_read_whole_with_its_crash(real_data, caplog):
    candles, candle_s = read_candles(real_data / defi_files.POOL)
    lowest = min(candles, key=lambda candle: candle.low)
    assert (len(candles), candle_s, lowest.time_s) == (5_759, 60, parse_time("2023-08-17T21:46:00Z"))
    assert lowest.low == pytest.approx(1_590.23, abs=0.01)
    closes = [price_of(int(row["closeTick"])) for row in rows_in(real_data / defi_files.POOL)]
    assert [candle.close for candle in candles] == pytest.approx(closes, rel=1e-9)
    assert "in 78 of its rows" in caplog.text
