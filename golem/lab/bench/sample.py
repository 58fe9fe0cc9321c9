"""Made-up candles in a file, for a benchmark that is given none."""

from collections.abc import Iterable
from pathlib import Path
from typing import Final

from golem.core.calendar import DAY_S, iso
from golem.core.candles import Candle
from golem.markets.candle_file import COLUMNS
from golem.markets.synthetic import START_S, synthetic_candles

CANDLE_S: Final = 300
YEAR_CANDLES: Final = 365 * DAY_S // CANDLE_S


def write_sample(folder: Path, count: int = YEAR_CANDLES) -> Path:
    return write_candles(folder / "synthetic-5m.csv", sample_candles(count))


def sample_candles(count: int) -> list[Candle]:
    return synthetic_candles(0, START_S, count, CANDLE_S)


def write_candles(path: Path, candles: Iterable[Candle]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        print(*COLUMNS, sep=",", file=file)
        file.writelines(f"{iso(time_s)},{','.join(map(repr, rest))}\n" for time_s, *rest in candles)
    return path
