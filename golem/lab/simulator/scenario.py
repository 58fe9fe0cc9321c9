"""What one seed lives through: a short, busy lineage that dies often."""

from dataclasses import dataclass, replace
from random import Random
from typing import Any, Final

from golem.assembly.planning import Plan, make_plan
from golem.core.calendar import HOUR_S, iso
from golem.core.payloads import CommandKind
from golem.markets.synthetic import START_S

COMMANDS: Final = (
    (CommandKind.PAUSE, ""),
    (CommandKind.RESUME, ""),
    (CommandKind.RESUME, ""),
    (CommandKind.STEER, "sell everything"),
    (CommandKind.STEER, "risk 0.5"),
    (CommandKind.STEER, "slow=3"),
    (CommandKind.TOP_UP, "0.02"),
    (CommandKind.DEPOSIT, "100"),
    (CommandKind.WITHDRAW, "100"),
)
ENDINGS: Final = (CommandKind.KILL,) * 4 + (CommandKind.DESTROY, CommandKind.DESTROY_KEEPING_POSITIONS)


@dataclass(frozen=True, slots=True)
class Scenario:
    plan: Plan
    # Only faults that a Golem must hide completely, and no owner: the digest has to be a backtest's.
    seamless: bool
    fault_rate: float
    killed_at_attempt: int | None


def scenario_of(dice: Random, seed: int) -> Scenario:
    kind = dice.choice(("seamless", "replay", "replay", "live", "live"))
    fields: dict[str, Any] = {
        "name": "sim",
        "seed": seed,
        "capital": 1_000,
        "strict_mortality": dice.random() < 0.5,
        "limits": {"max_trade_usd": dice.choice((300, 2_000)), "max_trades_per_day": dice.choice((3, 50))},
        "template_params": {"fast": 1, "slow": 2, "stop_loss_pct": dice.choice((0.002, 0.1))},
        **({"lot_step": 0.001, "fee_asset": "coin"} if dice.random() < 0.2 else {}),
    }
    if kind == "live":
        plan = make_plan(fields | {"market": "synthetic:live", "credit": 0.31, "base_interval_seconds": 15})
        market, strategy = replace(plan.charter.market, start_s=START_S), plan.charter.strategy
        plan = replace(
            plan, charter=replace(plan.charter, market=market, strategy=replace(strategy, history_candles=3))
        )
        killed_at: int | None = dice.randrange(15, 50)  # a live market has no end of its own
    else:
        plan = make_plan(fields | {"to": iso(START_S + 20 * HOUR_S), "credit": dice.choice((0.35, 0.38, 0.42, 35))})
        killed_at = dice.randrange(60) if kind == "replay" and dice.random() < 0.6 else None
    return Scenario(plan, kind == "seamless", dice.choice((0.02, 0.05, 0.1)), killed_at)
