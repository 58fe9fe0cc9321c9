"""Plugging a Golem's state into the ports that its charter names."""

from collections.abc import Sequence

from golem.assembly.plans.live_plan import SYNTHETIC_LIVE
from golem.assembly.wrappers.priming import PrimedMarket
from golem.core.candles import Candle
from golem.core.charter import Charter, HistoryChoice
from golem.core.errors import GolemError
from golem.core.life import Life
from golem.core.mind.model import Model
from golem.core.ports import Journal, Market, Ports
from golem.core.state import GolemState
from golem.core.windows import Windows
from golem.markets.chain_history import ChainHistory, Series
from golem.markets.chain_replay import ChainReplay
from golem.markets.exchanges.listing import parse_listing
from golem.markets.live import Feed, LiveMarket
from golem.markets.replay import ReplayMarket
from golem.markets.synthetic import SyntheticFeed
from golem.markets.synthetic_yields import synthetic_pool, synthetic_rates
from golem.reasoners.offline import OfflineReasoner
from golem.store.index import QdrantIndex
from golem.strategies.host import Host
from golem.strategies.watchdog import Watch
from golem.venues.paper import PaperVenue, Wallets
from golem.venues.paper_stakes import PaperStakes


def open_market(
    charter: Charter, candles: Sequence[Candle], history: ChainHistory | None = None
) -> ReplayMarket | LiveMarket:
    candle_s = charter.market.candle_s
    if choice := charter.market.history:
        return ChainReplay(candles, candle_s, history or _made_up(charter, choice, candles), choice.pool_fee_ppm)
    if charter.market.is_replay:
        return ReplayMarket(candles, candle_s)
    return LiveMarket(_feed(charter), candle_s, charter.strategy.history_candles)


def _made_up(charter: Charter, choice: HistoryChoice, candles: Sequence[Candle]) -> ChainHistory:
    if choice.sha256:
        raise GolemError(f"The pool, rates or gas that go with {charter.market.label} were not loaded.")
    drawn = charter.seed, candles, charter.market.candle_s
    return ChainHistory(
        synthetic_pool(*drawn) if choice.pool else Series(), synthetic_rates(*drawn) if choice.rates else Series()
    )


def _feed(charter: Charter) -> Feed:
    market = charter.market
    if market.kind == SYNTHETIC_LIVE:
        return SyntheticFeed(charter.seed, market.candle_s)
    from golem.markets.exchanges.feed import open_feed  # httpx is slow to import

    return open_feed(parse_listing(market.kind), market.candle_s)


def wire(
    charter: Charter,
    state: GolemState,
    windows: Windows,
    market: ReplayMarket | LiveMarket,
    wallets: Wallets,
    journal: Journal,
    watch: Watch,
    model: Model | None = None,
) -> Life:
    stakes = PaperStakes(market) if isinstance(market, ChainReplay) and (market.has_pool or market.has_rates) else None
    venue = PaperVenue(wallets, charter.name, market, charter.terms, stakes)
    host = Host(charter, state.estate, market, watch)
    watched: Market = market
    if isinstance(market, LiveMarket):
        watched = PrimedMarket(market, charter, lambda: 0 if state.estate.strategy.fault else host.history_wanted())
    # Offline, what a replay recalls would be read by nobody. Its explanations search when they are asked for.
    index = QdrantIndex(charter.name) if charter.llm or not charter.market.is_replay else None
    ports = Ports(watched, venue, OfflineReasoner(), host, journal, model, index, yields=stakes)
    return Life(charter, state, windows, ports)
