"""One spelling for each thing that a request can name: $1000, 15%, 2 weeks, @eth."""

import re
import unicodedata
from typing import Final

_COINS: Final = {"bitcoin": "btc", "ethereum": "eth", "ether": "eth", "solana": "sol", "dogecoin": "doge"}
_COINS.update(cardano="ada", ripple="xrp", litecoin="ltc", chainlink="link", polkadot="dot", avalanche="avax")
_TICKERS: Final = {*_COINS.values(), "bnb", "matic", "atom", "shib", "trx", "xlm", "xmr", "bch", "weth", "wbtc", "syn"}
_COUNTS: Final = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_DOLLAR: Final = r"(?:us dollars?|dollars?|bucks|usd[ct]?|dai)"
# Three decimals are left alone, since 1.000 is a thousand to many.
_SUM: Final = r"(\d{1,3}(?:,\d{3})+|\d+)(\.\d\d?)?(?![.,]?\d)(k\b)?"
_MONEY: Final = (
    rf"(?<![\w$-])\$ ?{_SUM}(?!\w)(?: {_DOLLAR}\b)?",
    rf"(?<![\w$.,/-]){_SUM} ?(?:{_DOLLAR}\b|\$(?!\d))",
    rf"(?<![\w$.,/-])(?=[\d.]+k\b){_SUM}",
)


def respell(request: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", request).split()).replace("@", " at ")
    text = re.sub("[\u2010-\u2015\u2212]", "-", text).replace("\u2019", "'")
    if not text.isupper():  # capitals then mark a ticker that the list lacks
        text = re.sub(r"\b(of|into) (?!USD|DAI\b|[SE]?MA\b)([A-Z][A-Z0-9]{1,9})\b(?![/-])", r"\1 @\2", text)
    text = text.lower()
    text = re.sub(r"(?<![\w@$])([a-z]{2,10})[/-]usd[ct]?\b", r"@\1", text)
    text = re.sub(rf"(?<![\w@])[$@]?({'|'.join(sorted({*_COINS, *_TICKERS}))})(?:usd[ct]?)?\b", r"@\1", text)
    text = re.sub(r"@(\w+)", lambda found: f"@{_COINS.get(found[1], found[1])}", text)
    text = re.sub(rf"\b({'|'.join(_COUNTS)})\b", lambda found: str(_COUNTS.index(found[1]) + 1), text)
    for pattern in _MONEY:
        text = re.sub(pattern, _as_dollars, text)
    text = re.sub(r"(?<=\d) ?(?:%|percent\b|per cent\b|pct\b)", "%", text)
    text = re.sub(r"\bminus (?=\d)", "-", text)
    text = re.sub(r"(?<=[a-z\d])[-_](?=[a-z])", " ", text)
    return " ".join(re.sub(r"(?<!\d):|=", " ", text).split())


def _as_dollars(found: re.Match[str]) -> str:
    usd = float(found[1].replace(",", "") + (found[2] or "")) * (1_000 if found[3] else 1)
    return f"${usd:.2f}".removesuffix(".00")
