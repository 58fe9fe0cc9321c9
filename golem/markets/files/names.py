"""What people call the columns of a candle."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Final

PRICES: Final = ("open", "high", "low", "close")

# In each, the earlier name wins.
_PRICE_NAMES: Final = {
    "open": "open o opening first eroffnung eroffnungskurs erster ouverture ouv apertura abertura 开盘 开盘价 始値",
    "high": "high h hi highest max maximum hoch hochstkurs haut plushaut maximo maxima massimo 最高 最高价 高値",
    "low": "low l lo lowest min minimum tief tiefstkurs bas plusbas minimo minima 最低 最低价 安値",
    "close": "close c closing closelast last schluss schlusskurs zuletzt cloture dernier cierre ultimo fechamento "
    "chiusura 收盘 收盘价 終値 price",
}
_OPEN_TIMES: Final = (
    "opentime timeopen opentimestamp openingtime starttime timestart timeperiodstart periodstart start startdate "
    "startedat begin candlebegintime unix unixtime unixtimestamp epoch timestamp datetime time ts t mts date opendate "
    "tradedate day datum zeit zeitstempel fecha data dt 时间 日期 日付"
)
_END_TIMES: Final = "closetime timeclose closetimestamp closingtime endtime timeend timeperiodend periodend end"
_CLOCKS: Final = "time timestamp hour clock uhrzeit zeit heure hora ora 时间"
_VOLUMES: Final = "volume vol v basevolume volumefrom volumen volumi 成交量 出来高"
_QUOTE_WORDS: Final = frozenset(["usd", "usdt", "usdc", "busd", "eur", "gbp", "jpy", "quote", "to", "currency", "ccy"])
_NOT_A_PRICE: Final = frozenset(["time", "date", "timestamp", "interest", "adj", "adjusted", "prev", "previous"])
_NOT_A_VOLUME: Final = frozenset(["taker", "buy", "sell", "ma", "sma", "avg", "weighted", "change"])
_FILLERS: Final = frozenset(["price", "px", "utc", "gmt", "local", "iso", "ms", "s", "us", "ns"])


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKD", name[:100]))
    return re.findall(r"[^\W\d_]+", "".join(char for char in spaced if not unicodedata.combining(char)).lower())


def plain(name: str) -> str:
    """`inAmount0`, `in_amount_0` and `In amount 0 (wei)` are all `inamount0`."""
    return re.sub(r"(?<=.)[(\[].*|[\W_]", "", name[:100]).lower()


def _key(name: str) -> str:
    """`Open price (USD)`, `<OPEN>` and `1. open` are all `open`."""
    parts = words(re.sub(r"(?<=.)[(\[].*", "", name[:100]))
    return "".join(part for part in parts if part not in _FILLERS) or "".join(parts)


def _named(header: Sequence[str], known: str) -> list[list[int]]:
    keys = [_key(name) for name in header]
    return [[at for at, key in enumerate(keys) if key == name] for name in known.split() if name in keys]


def price_places(header: Sequence[str], price: str) -> list[int]:
    """The columns with the best claim to be this price. More than one is a tie."""
    if exact := _named(header, _PRICE_NAMES[price]):
        return exact[0]
    split = [set(words(name)) for name in header]  # as in ETH-USD.Open, or mid.o
    if loose := [at for at, parts in enumerate(split) if parts & {price, price[0]} and not parts & _NOT_A_PRICE]:
        return [at for at in loose if price in split[at]] or loose
    return [at for at, parts in enumerate(split) if price in parts and parts & {"adj", "adjusted"}]


def names_prices(header: Sequence[str]) -> bool:
    """Whether this is a header of candles, if perhaps one that lacks a column."""
    return len({places[0] for price in PRICES if (places := price_places(header, price))}) >= 3


def open_time_places(header: Sequence[str]) -> list[int]:
    return [at for places in _named(header, _OPEN_TIMES) for at in places]


def end_time_places(header: Sequence[str]) -> list[int]:
    return [at for places in _named(header, _END_TIMES) for at in places]


def clock_places(header: Sequence[str]) -> list[int]:
    return [at for places in _named(header, _CLOCKS) for at in places]


def volume_place(header: Sequence[str]) -> int | None:
    """Of two volumes, the one counted in coins."""
    split = [set(words(name)) for name in header]
    exact = [at for places in _named(header, _VOLUMES) for at in places]
    loose = [at for at, parts in enumerate(split) if parts & {"volume", "vol"} and not parts & _NOT_A_VOLUME]
    return min(exact + loose, key=lambda at: bool(split[at] & _QUOTE_WORDS), default=None)
