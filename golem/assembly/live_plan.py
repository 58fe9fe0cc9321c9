"""Settling which live market a manifest means."""

import time

from golem.assembly.manifest import Manifest
from golem.core.calendar import MINUTE_S
from golem.core.charter import MarketChoice
from golem.core.errors import BadInput


def plan_live_market(manifest: Manifest, timeframe_s: int | None) -> MarketChoice:
    if manifest.start is not None or manifest.end is not None:
        raise BadInput("from and to apply to a replay. A live market starts now.")
    if manifest.market != "synthetic:live":
        raise BadInput(f"market is {manifest.market!r}, but it should be synthetic or synthetic:live.")
    label = f"synthetic market in real time (made-up prices, seed {manifest.seed or 0})"
    asset = (manifest.asset or "SYN").upper()
    return MarketChoice(manifest.market, label, asset, timeframe_s or MINUTE_S, int(time.time()))
