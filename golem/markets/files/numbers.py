"""Numbers as they are written in different places. One decimal mark holds for a whole file."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Final

from golem.core.errors import BadInput
from golem.markets.files.table import SAMPLE_ROWS, DecimalMark, Row, Table, quoted

_CURRENCY: Final = r"(?:(?:US|R|C|A|HK)?[$€£¥₹₩₽₺₿]|USD[TC]?|EUR|GBP|CHF|JPY)"
_DRESSING: Final = re.compile(rf"^'|^{_CURRENCY} ?|(?<=^-){_CURRENCY}| ?{_CURRENCY}$")
_POWERS: Final = {"K": 3, "M": 6, "B": 9}


def _spelling(mark: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '\u2019]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"([-+]?)(?=[{mark}]?\d)({grouped}|\d*)(?:[{mark}](\d*))?(?:[eE]([-+]?\d+)| ?([kKMB]))?")


_SPELLINGS: Final = {"point": _spelling(".", ","), "comma": _spelling(",", ".")}


def spelled(cell: str, mark: DecimalMark) -> float | None:
    text = _DRESSING.sub("", unicodedata.normalize("NFKC", cell).strip().replace("\u2212", "-"))
    if not (found := _SPELLINGS[mark].fullmatch(text)):
        return None
    sign, whole, fraction, exponent, suffix = found.groups("")
    digits = whole if whole.isdigit() else re.sub(r"\D", "", whole)
    return float(f"{sign}{digits or 0}.{fraction}e{exponent or _POWERS.get(suffix.upper(), 0)}")


def is_number(cell: str) -> bool:
    return spelled(cell, "point") is not None or spelled(cell, "comma") is not None


def number_reader(mark: DecimalMark) -> Callable[[str], float]:
    """It raises ValueError."""

    def dressed(cell: str) -> float:
        if (number := spelled(cell, mark)) is None:
            raise ValueError(cell)
        return number

    def plain_first(cell: str) -> float:
        try:
            return float(cell)
        except ValueError:
            return dressed(cell)

    return plain_first if mark == "point" else dressed


def settle_mark(table: Table, rows: Iterable[Row], places: Sequence[int]) -> DecimalMark:
    """The mark that most cells prove. Rows are read past the first thousand only while none has."""
    points = commas = 0
    doubt: tuple[int, str] | None = None
    for seen, (number, cells) in enumerate(rows):
        if seen >= SAMPLE_ROWS and points != commas:
            break
        for cell in (cells[at] for at in places if at < len(cells) and not cells[at].isdigit()):
            as_point, as_comma = spelled(cell, "point"), spelled(cell, "comma")
            if as_point == as_comma:
                continue
            if as_comma is None:
                points += 1
            elif as_point is None:
                commas += 1
            elif not doubt and ("," in cell or not table.expects_point):
                doubt = number, cell
    if doubt and points == commas:
        number, cell = doubt
        raise BadInput(
            f"{table.place(number)}: {quoted(cell)} could be {spelled(cell, 'point'):g} or {spelled(cell, 'comma'):g}, "
            "and no other number settles it. Pass --decimal point or --decimal comma."
        )
    return "comma" if commas > points else "point"
