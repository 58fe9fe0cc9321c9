import gzip
import io
import json
import random
import zipfile
from itertools import permutations

import pyarrow as pa
import pytest
from pyarrow import feather

from golem.core import bounds
from golem.core.calendar import iso
from golem.core.errors import BadInput
from golem.markets.candle_file import read_candles
from golem.markets.files.table import FileOptions

NAMES = ["date", "open", "high", "low", "close", "volume"]


def walk(count):
    draw, price = random.Random(1), 100.0
    for step in range(count):
        open_ = round(price + draw.gauss(0, 0.1), 2)
        price = round(open_ + draw.gauss(0, 1), 2)
        high, low = round(max(open_, price) + draw.random(), 2), round(min(open_, price) - draw.random(), 2)
        yield (1_672_531_200 + 3600 * step, open_, high, low, price, draw.randrange(5_000))


CANDLES = list(walk(40))
ARRAYS = [[time_s * 1000, *rest] for time_s, *rest in CANDLES]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ARRAYS]
COLUMNS = {name: [record[name] for record in RECORDS] for name in NAMES}


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    held = io.BytesIO()
    with zipfile.ZipFile(held, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return held.getvalue()


def feathered(columns, compression="lz4"):
    held = io.BytesIO()
    feather.write_feather(pa.table(columns), held, compression=compression)
    return held.getvalue()


CSV = as_csv([NAMES, *CANDLES])


@pytest.fixture
def read(tmp_path):
    def from_content(content, **options):
        (tmp_path / "a").write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return read_candles(tmp_path / "a", FileOptions(**options))[0]

    return from_content


FORMS = {
    "freqtrade": ARRAYS,
    "freqtrade gzipped": gzip.compress(json.dumps(ARRAYS).encode()),
    "arrays under a header": [NAMES, *ARRAYS],
    "objects": RECORDS,
    "wrapped": {"error": [], "result": {"pair": {"candles": RECORDS[::-1]}, "last": 5}},
    "pages": [ARRAYS[:25], ARRAYS[20:]],
    "lines": "\n".join(map(json.dumps, RECORDS)).encode(),
    "lines of arrays": "\n".join(map(json.dumps, ARRAYS)).encode(),
    "fenced": f"```json\n{json.dumps(RECORDS)}\n```\n".encode(),
    "inner objects": [{"time": t, "volume": v, "mid": dict(zip("ohlc", four, strict=True))} for t, *four, v in ARRAYS],
    "columns": {"s": "ok"} | dict(zip("tohlcv", COLUMNS.values(), strict=True)),
    "pandas columns": {name: dict(enumerate(column)) for name, column in COLUMNS.items()},
    "pandas split": {"columns": NAMES[1:], "index": COLUMNS["date"], "data": [row[1:] for row in ARRAYS]},
    "keyed by time": {iso(row[0]): {f"{at}. {NAMES[at]}": str(row[at]) for at in range(1, 6)} for row in CANDLES},
    "Yahoo": {
        "result": [{"timestamp": COLUMNS["date"], "indicators": {"quote": [{k: COLUMNS[k] for k in NAMES[1:]}]}}]
    },
    "zip": zipped({"in/a.csv": CSV, "__MACOSX/in/._a.csv": "x", "README.txt": "x"}),
    "gzip in a zip": zipped({"a.csv.gz": gzip.compress(CSV)}),
    "Feather": feathered(COLUMNS | {"date": pa.array(COLUMNS["date"], pa.timestamp("ms", "Asia/Tokyo"))}),
    "narrow Feather": feathered(COLUMNS | {"open": pa.array(COLUMNS["open"], pa.float32()), "tags": [[1]] * 40}),
    "Binance's dump": as_csv([*row, row[0] + 3_599_999, 123456789.5, 7, 1, 2, 0] for row in ARRAYS),
    "an average before the volume": [[*row[:5], row[4], row[5], 7] for row in CANDLES],
    "MetaTrader": as_csv([iso(t)[:10].replace("-", "."), iso(t)[11:16], *rest] for t, *rest in CANDLES),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_candles_come_from_each_container(read, form):
    assert read(FORMS[form]) == CANDLES


@pytest.mark.parametrize("order", list(permutations([1, 2, 3, 4])))
def test_prices_with_no_header_are_told_apart_in_any_order(read, caplog, order):
    rows = [[row[at] for at in (0, *order, 5)] for row in CANDLES[::-1]]
    assert read(as_csv(rows)) == read(rows) == CANDLES
    assert f"--columns time,{','.join(NAMES[at] for at in order)},volume" in caplog.text


def test_open_and_close_that_cannot_be_told_apart_need_naming(read):
    content = as_csv([time_s, "x", 10, 12, 9, 11, 5] for time_s, *_ in CANDLES)
    with pytest.raises(BadInput, match=r"line 1: no header .* --columns"):
        read(content)
    assert read(content, columns=("time", "-", "close", "high", "low", "open", "volume"))[0][1:] == (11, 12, 9, 10, 5)
    with pytest.raises(BadInput, match="--columns names 8 columns, but line 1 has 7"):
        read(content, columns=(*NAMES, "-", "-"))


def test_named_columns_replace_a_header_that_means_nothing(read):
    assert read(as_csv([["a", "b", "d", "e", "f", "g"], *CANDLES]), columns=tuple(NAMES)) == CANDLES


REFUSALS = {
    "a, row 3: close is empty": [*RECORDS[:2], RECORDS[2] | {"close": None}],
    "a, row 2: low is 0": feathered(COLUMNS | {"low": [1, 0] * 20}),
    "a, row 41: close is 0": [*ARRAYS, [1_700_000_000_000, 1, 1, 1, 0, 1]],
    "more than one list": {"eth": RECORDS, "btc": RECORDS},
    "no list of candles": {"error": "rate limited"},
    "line 1, column .*ends too soon": json.dumps(ARRAYS).encode()[:-1],
    "a comma follows the last item": json.dumps(ARRAYS).encode()[:-1] + b",]",
    "nested too deeply": b"[" * 100_000,
    "holds 2 files": zipped({"a.csv": CSV, "b.csv": CSV}),
    "holds no file": zipped({}),
    "unusual compression": zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2),
    "workbook": zipped({"xl/workbook.xml": ""}),
    "damaged zip": zipped({"a.csv": CSV})[:-30],
    "damaged Feather": feathered(COLUMNS)[:-30],
    "inside archives": gzip.compress(gzip.compress(gzip.compress(CSV))),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_the_cause(read, message):
    with pytest.raises(BadInput, match=message):
        read(REFUSALS[message])


@pytest.mark.parametrize(
    "content",
    [
        bytes(200_000),
        zipped({"a.csv": bytes(200_000)}),
        feathered({"a": [0] * 30_000}),
        feathered({"a": ["x" * 200_000]}, "zstd"),
    ],
    ids=["plain", "zip", "LZ4", "Zstandard"],
)
def test_what_unpacks_past_the_size_limit_is_refused(read, monkeypatch, content):
    monkeypatch.setattr(bounds, "CANDLE_FILE_BYTES", 100_000)
    with pytest.raises(BadInput, match=r"over the limit of .* MiB"):
        read(content)


@pytest.mark.parametrize(
    "content", [b"not even a candle\n" * 1_100, b"\n" * 3_000, [[]] * 1_100, feathered(COLUMNS)], ids=list("abcd")
)
def test_too_many_rows_are_refused_before_any_is_read(read, monkeypatch, content):
    monkeypatch.setattr(bounds, "CANDLES", 10)
    with pytest.raises(BadInput, match="over the limit of 10 candles"):
        read(content)
