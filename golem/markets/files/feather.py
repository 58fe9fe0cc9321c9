"""Arrow's Feather files, which freqtrade saves by default."""

import re
from collections.abc import Iterator
from typing import Any, Final

from golem.core import bounds
from golem.core.errors import BadInput
from golem.markets.files.table import Row, Table, too_many_bytes, too_many_rows

_FRAME: Final = re.compile(rb"\x04\x22\x4d\x18|\x28\xb5\x2f\xfd")  # how LZ4 and Zstandard frames begin
_BATCH_ROWS: Final = 2_000


def is_feather(content: bytes) -> bool:
    return content.startswith((b"ARROW1", b"FEA1"))


def feather_table(name: str, content: bytes) -> Table:
    import pyarrow as pa  # type: ignore[import-untyped,unused-ignore]
    from pyarrow import feather

    if _unpacked_bytes(content) > bounds.CANDLE_FILE_BYTES:
        raise too_many_bytes(name)
    try:
        stored = feather.read_table(pa.BufferReader(content))
        if stored.num_rows > bounds.CANDLES:
            raise too_many_rows(name)
        stored.validate(full=True)
        names = stored.column_names
    except (pa.ArrowException, OSError, ValueError) as damage:
        raise BadInput(f"{name} is a damaged Feather file ({str(damage)[:100]}). Save it again.") from None

    def cells(column: Any) -> list[str]:
        kind, types = column.type, pa.types
        if types.is_timestamp(kind):  # stored as UTC whatever its zone, and cast so that no zone table is needed
            column = column.cast(pa.timestamp("s", kind.tz), safe=False).cast(pa.int64())
        elif not (types.is_primitive(kind) or types.is_decimal(kind) or str(kind) in ("string", "large_string")):
            return [""] * len(column)
        try:
            return [cell or "" for cell in column.cast(pa.string()).to_pylist()]
        except pa.ArrowException:
            return [""] * len(column)

    def rows() -> Iterator[Row]:
        yield 0, names
        batches = stored.to_batches(max_chunksize=_BATCH_ROWS)
        yield from enumerate((row for batch in batches for row in zip(*map(cells, batch.columns), strict=True)), 1)

    return Table(name, rows, unit="row")


def _unpacked_bytes(content: bytes) -> int:
    """Arrow puts each compressed buffer's full size in the 8 bytes before its frame, and allocates just that."""
    starts = (found.start() for found in _FRAME.finditer(content))
    sizes = (int.from_bytes(content[start - 8 : start], "little") for start in starts if start % 8 == 0)
    return sum(size for size in sizes if size < 2**40)  # anything larger is data that happens to look like a frame
