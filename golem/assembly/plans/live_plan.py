"""Settling which live market a manifest means."""

import time
from typing import Final

from golem.assembly.manifest import Manifest
from golem.core.calendar import HOUR_S, MINUTE_S
from golem.core.charter import MarketChoice
from golem.core.errors import BadInput
from golem.core.money import CASH
from golem.markets.exchanges.listing import parse_listing

SYNTHETIC_LIVE: Final = "synthetic:live"
FOUNDING_TRIES: Final = 3


def plan_live_market(manifest: Manifest, timeframe_s: int | None) -> MarketChoice:
    """Asks no exchange, so the command that founded a Golem also resumes it during an outage."""
    if manifest.start is not None or manifest.end is not None:
        raise BadInput("from and to apply to a replay. A live market starts now.")
    if manifest.market == SYNTHETIC_LIVE:
        label = f"synthetic market in real time (made-up prices, seed {manifest.seed or 0})"
        asset = (manifest.asset or "SYN").upper()
        return MarketChoice(SYNTHETIC_LIVE, label, asset, timeframe_s or MINUTE_S, int(time.time()))
    try:
        listing = parse_listing(manifest.market or "")
    except BadInput as wrong:
        raise BadInput(f"market {wrong} For made-up prices it should be synthetic or synthetic:live.") from None
    exchange, pair = listing
    if pair.base == CASH:
        raise BadInput(f"market {listing} trades {CASH}, which is the cash that Golem buys with. Choose another pair.")
    if manifest.asset and manifest.asset.upper() != pair.base:
        raise BadInput(f"asset is {manifest.asset}, but market {listing} trades {pair.base}. Leave asset out.")
    candle_s = timeframe_s or HOUR_S
    exchange.source_s(candle_s)
    units = "" if "USD" in pair.quote or pair.quote == "DAI" else f"; every $ stands for {pair.quote}"
    label = f"{pair} on {exchange.title} (live prices, paper trades{units})"
    return MarketChoice(str(listing), label, pair.base, candle_s, int(time.time()))


def check_listed(market: MarketChoice, tries: int = FOUNDING_TRIES) -> None:
    """Before a founding: the exchange has to answer, and to know the pair."""
    if market.is_replay or market.kind == SYNTHETIC_LIVE:
        return
    from golem.markets.exchanges.feed import link_to
    from golem.markets.exchanges.retrying import patiently

    listing = parse_listing(market.kind)
    client = link_to(listing.exchange).client
    patiently(client, listing, lambda wait_s: client.reading(listing.pair, wait_s), tries, lambda _: None)
