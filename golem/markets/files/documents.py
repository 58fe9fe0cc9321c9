"""JSON and JSON lines: finding the one series of candles, however it is wrapped."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Final

from golem.core import bounds
from golem.core.errors import BadInput
from golem.markets.files.names import names_prices
from golem.markets.files.table import SAMPLE_ROWS, SPARE_ROWS, Row, Table, too_many_rows

# What is left of a chat or a README: a code fence, or comment lines above the value.
_LEAD: Final = rb"(?:\s*+(?:```|//)[^\r\n]*+){0,20}+\s*+"
_OPENING: Final = re.compile(_LEAD + rb'(?=\{\s*["}]|\[\s*[\[{\]]|\[\s*["\d][^\]\r\n]*,|\[\s*[\r\n])')
_BETWEEN: Final = re.compile(r"[\s,]*(?:```\s*)?")
_VALUES_PER_CANDLE: Final = 16
_DEPTH: Final = 8
_KEYS: Final = 200
_CANDLES: Final = "candles. Each needs a time, open, high, low and close"

_Series = tuple[list[str], Callable[[], Iterable[Any]]]  # the names, if it has any, and each row's values
_IsHeader = Callable[[Sequence[str]], bool]


def is_json(content: bytes) -> bool:
    return bool(_OPENING.match(content))


def json_table(name: str, content: bytes, is_header: _IsHeader = names_prices, wanted: str = _CANDLES) -> Table:
    # Counted before parsing, which takes many times the file's size in memory.
    most = bounds.CANDLES + SPARE_ROWS
    if content.count(b"[") + content.count(b"{") > most or content.count(b",") > most * _VALUES_PER_CANDLE:
        raise too_many_rows(name)
    found = list(islice(_series_in(_parse(name, content), _DEPTH, is_header), 2))
    if not found:
        raise BadInput(f"{name} has no list of {wanted}.")
    if len(found) > 1:
        raise BadInput(f"{name} holds more than one list of candles. Save the one you want in a file of its own.")
    names, values = found[0]

    def rows() -> Iterator[Row]:
        if names:
            yield 0, names
        for number, row in enumerate(values(), 1):
            if row:
                cells = row if isinstance(row, list | tuple) else [row]
                yield number, ["" if cell is None else str(cell) for cell in cells]

    return Table(name, rows, unit="row", arrays=not names)


def _parse(name: str, content: bytes) -> Any:
    opening = _OPENING.match(content)
    text, at = content.decode(), len(opening[0].decode()) if opening else 0
    decoder, values = json.JSONDecoder(), []
    try:
        while at < len(text):
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            at = gap.end() if (gap := _BETWEEN.match(text, at)) else at
            if len(values) > bounds.CANDLES + SPARE_ROWS:
                raise too_many_rows(name)
    except json.JSONDecodeError as flaw:
        cause = flaw.msg
        if flaw.pos >= len(text.rstrip()):
            cause = "it ends too soon"
        elif "trailing comma" in cause or (text[flaw.pos] in "]}" and text[: flaw.pos].rstrip().endswith(",")):
            cause = "a comma follows the last item"
        raise BadInput(
            f"{name}, line {flaw.lineno}, column {flaw.colno}: not valid JSON ({cause}). Mend it, or save it again."
        ) from None
    except (RecursionError, ValueError):
        raise BadInput(f"{name} is nested too deeply, or has an endless number. Is it a file of candles?") from None
    return values[0] if len(values) == 1 else values


def _series_in(value: Any, depth: int, is_header: _IsHeader) -> Iterator[_Series]:
    if not depth or not isinstance(value, list | dict) or not value:
        return
    if series := _from_list(value, is_header) if isinstance(value, list) else _from_object(value, is_header):
        yield series
        return
    inner = value if isinstance(value, list) else value.values()
    parts = [series for each in inner for series in _series_in(each, depth - 1, is_header)]
    if isinstance(value, list) and parts and all(names == parts[0][0] for names, _ in parts):
        yield parts[0][0], lambda: chain.from_iterable(rows() for _, rows in parts)  # pages of one download
    else:
        yield from [part for part in parts if part[0]] or parts


def _from_list(items: list[Any], is_header: _IsHeader) -> _Series | None:
    head = items[:SAMPLE_ROWS]
    if any(isinstance(item, list) and len(item) >= 5 and not isinstance(item[0], list | dict) for item in head):
        return [], lambda: items
    records = [_flat(item) for item in head if isinstance(item, dict)]
    keys = list(dict.fromkeys(key for record in records for key, cell in record.items() if not isinstance(cell, list)))
    if len(keys) > _KEYS or not is_header(keys):
        return None
    return keys, lambda: (
        list(map(_flat(item).get, keys)) if item and isinstance(item, dict) else item for item in items
    )


def _from_object(fields: dict[str, Any], is_header: _IsHeader) -> _Series | None:
    match fields:
        case {"columns": list(names), "data": list(rows)} if all(isinstance(row, list) for row in rows):
            index = fields.get("index")  # pandas' "split"
            if isinstance(index, list) and len(index) == len(rows):
                return ["", *map(str, names)], lambda: ([at, *row] for at, row in zip(index, rows, strict=True))
            return list(map(str, names)), lambda: rows
        case {"timestamp": list(times), "indicators": {"quote": [dict(quote)]}}:  # Yahoo's chart
            return _from_object({"timestamp": times, **quote}, is_header)
    if len(fields) <= _KEYS and (series := _from_columns(fields, is_header)):
        return series
    first = next(iter(fields.values()))
    keyed = isinstance(first, dict) and all(key[:1].isdigit() for key in fields)
    if keyed and (series := _from_list(list(fields.values()), is_header)):
        names, records = series
        pairs = zip(fields, records(), strict=True)
        keyed_rows = [[key, *row] if isinstance(row, list) else [key] for key, row in pairs]
        return ["", *names], lambda: keyed_rows
    return None


def _from_columns(fields: dict[str, Any], is_header: _IsHeader) -> _Series | None:
    """A list for each column, or as pandas writes by default, an object for each."""
    lists = {key: column for key, column in fields.items() if isinstance(column, list)}
    if is_header(list(lists)) and len({len(column) for column in lists.values()}) == 1:
        return list(lists), lambda: zip(*lists.values(), strict=True)
    objects = {key: column for key, column in fields.items() if isinstance(column, dict)}
    if is_header(list(objects)):
        index = dict.fromkeys(chain.from_iterable(objects.values()))
        return ["", *objects], lambda: ([at, *(column.get(at) for column in objects.values())] for at in index)
    return None


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    if dict not in map(type, record.values()):
        return record
    flat = {key: value for key, value in record.items() if not isinstance(value, dict)}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": cell for inner, cell in value.items()}
    return flat
