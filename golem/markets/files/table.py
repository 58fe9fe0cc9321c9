"""What every kind of candle file is turned into, and what its owner may say about it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final, Literal

from golem.core import bounds
from golem.core.errors import BadInput

Row = tuple[int, Sequence[str]]  # its number in the file, and its cells
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]

SAMPLE_ROWS: Final = 1_000
TITLE_ROWS: Final = 100  # that may stand above a header
SPARE_ROWS: Final = 1_000  # titles and footers, allowed for where rows are counted without being read


@dataclass(frozen=True, slots=True)
class FileOptions:
    """Each settles something that a file may leave open."""

    columns: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    skip_bad_rows: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    rows: Callable[[], Iterator[Row]]  # from the top at each call, so that no step has to hold the cells
    unit: Literal["line", "row"] = "line"
    expects_point: bool = True  # whether 1.234 is a fraction unless other cells say otherwise
    arrays: bool = False  # JSON arrays, for which freqtrade and ccxt fix an order

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"


def too_many_rows(name: str) -> BadInput:
    return BadInput(f"{name} is over the limit of {bounds.CANDLES:,} candles. Split it.")


def too_many_bytes(name: str) -> BadInput:
    return BadInput(f"{name} is over the limit of {bounds.CANDLE_FILE_BYTES >> 20} MiB, unzipped. Split it.")


def quoted(cell: str) -> str:
    return repr(cell.strip()[:40])
