"""Telling of a permit: the cage's leave for one order, which is used, runs out or is given up."""

import hashlib
from typing import Final

from golem.core import bounds
from golem.core.events.permits import PermitCancelled, PermitCommitted, PermitCreated, PermitExpired
from golem.core.life import Life
from golem.core.money import to_usd
from golem.core.trading.orders import OpenOrder, OrderStatus, Side

_ELEVATED_SHARE: Final = 0.1
_HIGH_SHARE: Final = 0.5


def risk_tier(life: Life, side: Side, micros: int) -> str:
    """An exit only lowers the risk. An entry is ranked by its share of the capital."""
    if not side.is_entry:
        return "routine"
    usd, nav = to_usd(micros), life.state.estate.performance.nav
    return "high" if usd > _HIGH_SHARE * nav else "elevated" if usd > _ELEVATED_SHARE * nav else "standard"


def tell_created(life: Life, open_: OpenOrder) -> None:
    order = open_.order
    terms = f"{order.id} {order.side} {order.asset} {order.amount} {order.max_slippage_ppm} {life.state.estate.price}"
    life.emit(PermitCreated(order.id, order.side, open_.risk_tier, hashlib.sha256(terms.encode()).hexdigest()))


def tell_closed(life: Life, open_: OpenOrder) -> None:
    order = open_.order
    if open_.amount_used:
        life.emit(PermitCommitted(order.id, order.side, open_.risk_tier, open_.tx_hash))
    elif open_.status is OrderStatus.CANCELLED and not open_.unwanted and has_expired(life, open_):
        life.emit(PermitExpired(order.id, order.side, open_.risk_tier))
    else:
        life.emit(PermitCancelled(order.id, order.side, open_.risk_tier))


def has_expired(life: Life, open_: OpenOrder) -> bool:
    return life.ports.market.clock_s(life.state.estate.now_s) > open_.order.placed_s + bounds.ORDER_LIFE_S
