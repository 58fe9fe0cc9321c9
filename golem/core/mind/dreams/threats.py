"""Rehearsing threats: a paper copy of the holdings is shocked, and the real stops respond."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from golem.core.calendar import WEEK_S
from golem.core.candles import Candle
from golem.core.heartbeat.probes.market import candle_scale
from golem.core.life import Life
from golem.core.mind import trials
from golem.core.mind.dreams.journal import Rehearsal
from golem.core.mind.rules import VETO, Clause, Rule
from golem.core.mind.shadow import Shadow, copy_of
from golem.core.money import PPM, exact, to_usd, worth_micros
from golem.core.trading.stakes import LENT


@dataclass(frozen=True, slots=True)
class Threat:
    id: str
    tier: int
    description: str
    path: tuple[tuple[float, float, float], ...] = ()  # each candle's open, low and close, as shares of today's price
    cost: str | None = None  # what it makes dearer, if it is not the price that moves
    probe: str | None = None  # that would fire before it

    @property
    def category(self) -> str:
        return ("existential", "severe", "erosion")[self.tier - 1]


def slide(depth: float, candles: int) -> tuple[tuple[float, float, float], ...]:
    levels = [1 - depth * step / candles for step in range(candles + 1)]
    return tuple((levels[step], levels[step + 1], levels[step + 1]) for step in range(candles))


THREATS: Final = (
    Threat("crash", 1, "the price crashes 30%", slide(0.3, 3), probe="price_delta"),
    Threat(
        "cascade", 1, "liquidations gap the price 20% down, then on to 40%", ((0.8, 0.6, 0.6),), probe="price_delta"
    ),
    Threat("exploit", 1, "an exploit or a rug pull makes the asset worthless", ((1e-6, 1e-6, 1e-6),)),
    Threat("oracle", 1, "the price feed is 10% too low for a moment", ((1.0, 0.9, 1.0),)),
    Threat("sandwich", 2, "a sale is sandwiched to its slippage limit", cost="limit"),
    Threat("gas", 2, "gas costs ten times as much", cost="gas", probe="gas_spike"),
    Threat("liquidity", 2, "liquidity halves", cost="slippage", probe="tvl_delta"),
    Threat("impermanent", 2, "the price jumps 25%, and leaves the range behind holding", cost="impermanent"),
    Threat("yield", 3, "the lending rate halves for a year", cost="yield"),
    Threat("fees", 3, "fees double", cost="fees"),
    Threat("reversal", 3, "the trend turns, and the price slides 15%", slide(0.15, 5)),
)


def due(life: Life, cycle: int) -> list[Threat]:
    regime, last_s = life.state.estate.senses.regime, life.state.mind.sleep.erosion_s
    rough = regime.volatility_quintile >= 4 or regime.liquidity_condition in ("thin", "crisis")
    tiers = {1: True, 2: rough or cycle % 3 == 0, 3: last_s is None or life.state.estate.now_s >= last_s + WEEK_S}
    met = [threat for threat in THREATS if threat.cost not in _SPECIAL_COSTS or _SPECIAL_COSTS[threat.cost](life)]
    return [threat for threat in met if tiers[threat.tier]]


def holdings(life: Life) -> Shadow:
    """What is held. A Golem that is flat rehearses with what its last signal asked for."""
    estate = life.state.estate
    shadow, price = Shadow(copy_of(estate.book), trials.terms_of(life), estate.strategy.exits), estate.price or 1.0
    if not estate.book.held_assets:
        shadow.buy(round(shadow.book.cash_micros * life.state.mind.habits.entry_share), price, 1.0)
        shadow.live_through(Candle(estate.now_s, price, price, price, price, 0))
    return shadow


def rehearse(life: Life, threat: Threat, held: Shadow) -> Rehearsal:
    estate = life.state.estate
    price, shadow = estate.price or 1.0, held.twin() if threat.path else held
    staked = to_usd(estate.book.staked_micros(price))
    before = held.value(price)
    exposure = before - held.book.cash_micros / 1e6
    for open_, low, close in threat.path:
        shadow.live_through(
            Candle(estate.now_s, open_ * price, max(open_, close) * price, low * price, close * price, 0)
        )
    end = threat.path[-1][2] if threat.path else 1.0
    # No stop guards a stake, so a range is taken to ride the whole fall.
    unguarded = _dearer(life, threat.cost, exposure) + staked - to_usd(estate.book.staked_micros(end * price))
    loss, undefended = before - shadow.value(end * price) + unguarded, exposure * (1 - end) + unguarded
    severity = max(0.0, loss / (before + staked)) if before + staked else 0.0
    avoided = max(0.0, 1 - loss / undefended) if undefended > 0 else float(loss <= 0)
    limit = estate.cage.limits.max_drawdown_pct
    told = threat.id, threat.tier, threat.category, threat.description
    return Rehearsal(*told, round(severity, 4), round(avoided, 4), limit is not None and severity > limit)


def guard_against(life: Life, threat: Threat) -> Rule | None:
    """No entry while the probe that would come first is High."""
    scale = candle_scale(life.charter.market.candle_s)
    highs = {"price_delta": 0.02 * scale, "gas_spike": 5.0, "tvl_delta": 0.10 * scale}
    return Rule((Clause(threat.probe, ">", float(f"{highs[threat.probe]:.3g}")),), VETO) if threat.probe else None


def _dearer(life: Life, cost: str | None, exposure: float) -> float:
    terms, limit = life.charter.terms, life.state.estate.cage.limits.max_slippage_pct
    if cost in _SPECIAL_COSTS:
        return _SPECIAL_COSTS[cost](life)
    shares = {"limit": limit or 0.0, "slippage": terms.slippage_ppm / PPM, "fees": 2 * terms.fee_ppm / PPM}
    return exposure * shares.get(cost or "", 0.0)


def _gas_usd(life: Life) -> float:
    conditions = life.state.estate.senses.conditions
    return (conditions.swap_gas_usd if conditions else None) or 0.0


def _impermanent_usd(life: Life) -> float:
    """By how much more the range would trail what went into it. A fall is rehearsed as a crash."""
    estate = life.state.estate
    if (pool := estate.book.pool) is None or not estate.price:
        return 0.0
    now, then = (
        pool.entry_micros + worth_micros(pool.entry_units, exact(price)) - pool.principal_micros(price)
        for price in (estate.price, 1.25 * estate.price)
    )
    return to_usd(max(0, then - now))


def _half_interest_usd(life: Life) -> float:
    estate = life.state.estate
    deposit, conditions = estate.book.stakes.get(LENT), estate.senses.conditions
    if deposit is None or conditions is None:
        return 0.0
    return to_usd(deposit.value_micros(estate.price or 0.0)) * (conditions.supply_apy or 0.0) / 2


# What these would cost, in dollars. Each is rehearsed only by a Golem that it would cost something.
_SPECIAL_COSTS: Final[dict[str | None, Callable[[Life], float]]] = {
    "gas": lambda life: 9 * _gas_usd(life),
    "impermanent": _impermanent_usd,
    "yield": _half_interest_usd,
}
