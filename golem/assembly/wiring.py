"""Plugging a Golem's state into the ports that its charter names."""

from collections.abc import Sequence

from golem.core.candles import Candle
from golem.core.charter import Charter
from golem.core.life import Life
from golem.core.ports import Journal, Ports
from golem.core.state import GolemState
from golem.core.windows import Windows
from golem.markets.live import LiveMarket
from golem.markets.replay import ReplayMarket
from golem.markets.synthetic import SyntheticFeed
from golem.reasoners.offline import OfflineReasoner
from golem.strategies.host import Host
from golem.strategies.watchdog import Watch
from golem.venues.paper import PaperVenue, Wallets


def open_market(charter: Charter, candles: Sequence[Candle]) -> ReplayMarket | LiveMarket:
    candle_s = charter.market.candle_s
    if charter.market.is_replay:
        return ReplayMarket(candles, candle_s)
    return LiveMarket(SyntheticFeed(charter.seed, candle_s), candle_s, charter.strategy.history_candles)


def wire(
    charter: Charter,
    state: GolemState,
    windows: Windows,
    market: ReplayMarket | LiveMarket,
    wallets: Wallets,
    journal: Journal,
    watch: Watch,
) -> Life:
    venue = PaperVenue(wallets, charter.name, market, charter.terms)
    host = Host(charter, state.estate, market, watch)
    return Life(charter, state, windows, Ports(market, venue, OfflineReasoner(), host, journal))
