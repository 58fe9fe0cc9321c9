"""Which exchange and pair a text such as coinbase:ETH-USD means."""

import re
from typing import Final, NamedTuple

from golem.core.errors import BadInput, suggestion
from golem.markets.exchanges.binance import Binance
from golem.markets.exchanges.coinbase import Coinbase
from golem.markets.exchanges.exchange import Exchange, Pair
from golem.markets.exchanges.kraken import OWN_NAMES, Kraken

EXCHANGES: Final[dict[str, Exchange]] = {each.name: each for each in (Coinbase(), Kraken(), Binance())}
_USUAL_NAMES: Final = {own: usual for usual, own in OWN_NAMES.items()}
_SPELLINGS: Final = (
    r"([A-Z0-9]{1,15})[-/_ ]([A-Z0-9]{2,10})",
    r"X([A-Z]{3})Z(USD|EUR|GBP|CAD|JPY)",  # Kraken's long names, such as XETHZUSD
    r"([A-Z0-9]{1,15}?)(FDUSD|USDT|USDC|USD|EUR|GBP|CAD|JPY|AUD|CHF|TRY|BRL|DAI|BTC|XBT|ETH|BNB)",
)


class Listing(NamedTuple):
    exchange: Exchange
    pair: Pair

    def __str__(self) -> str:
        return f"{self.exchange.name}:{self.pair}"

    @property
    def elsewhere(self) -> str:
        """The same coin on the other exchanges, in the dollars that each has."""
        others = (each for each in EXCHANGES.values() if each is not self.exchange)
        return " or ".join(f"{each.name}:{self.pair.base}-{each.usual_pair.split('-')[1]}" for each in others)


def parse_listing(text: str) -> Listing:
    name, _, spelled = (part.strip() for part in text.partition(":"))
    if (exchange := EXCHANGES.get(name.lower())) is None:
        examples = ", ".join(f"{each.name}:{each.usual_pair}" for each in EXCHANGES.values())
        raise BadInput(
            f"{text[:64]!r} names no exchange that Golem reads.{suggestion(name.lower(), EXCHANGES)} "
            f"Write it like one of: {examples}."
        )
    for spelling in _SPELLINGS:
        if found := re.fullmatch(spelling, spelled.upper()):
            return Listing(exchange, Pair(*(_USUAL_NAMES.get(asset, asset) for asset in found.groups())))
    raise BadInput(f"{text[:64]!r} names no pair. Write it like {exchange.name}:{exchange.usual_pair}.")
