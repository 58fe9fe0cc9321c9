"""What one seed lives through: a short, busy lineage that dies often."""

from dataclasses import dataclass, replace
from random import Random
from typing import Any, Final

from golem.assembly.planning import Plan, make_plan
from golem.core.calendar import HOUR_S, iso
from golem.core.mind.dreams.urgency import NIGHT_START_S
from golem.core.payloads import CommandKind
from golem.lab.simulator.schooling import NEARLY_PROVED, PROVED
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
MIND_COMMANDS: Final = (
    *((CommandKind.DREAM, ""), (CommandKind.WAKE, "")) * 5,
    *((kind, rule.id) for kind in (CommandKind.APPROVE, CommandKind.DISABLE) for rule in (*PROVED, *NEARLY_PROVED)),
    *((CommandKind.FORGET, rule.id) for rule in (PROVED[0], *NEARLY_PROVED[1:3])),
)
ENDINGS: Final = (CommandKind.KILL,) * 4 + (CommandKind.DESTROY, CommandKind.DESTROY_KEEPING_POSITIONS)


@dataclass(frozen=True, slots=True)
class Scenario:
    plan: Plan
    # Only faults that a Golem must hide completely, and no owner: the digest has to be a backtest's.
    seamless: bool
    fault_rate: float
    killed_at_attempt: int | None
    schooled: bool = False  # its founder has rules and may dream, and a replay is long enough to try them
    model_cap_micros: int | None = None  # None where it has no model


def scenario_of(dice: Random, seed: int) -> Scenario:
    kind = dice.choice(("seamless", "replay", "replay", "live", "live"))
    schooled = dice.random() < 0.3
    fields: dict[str, Any] = {
        "name": "sim",
        "seed": seed,
        "capital": 1_000,
        "learning": dice.choice(("act", "act", "act", "advise")),
        "strict_mortality": dice.random() < 0.5,
        "limits": {"max_trade_usd": dice.choice((300, 2_000)), "max_trades_per_day": dice.choice((3, 50))},
        "template_params": {"fast": 1, "slow": 4 if schooled else 2, "stop_loss_pct": dice.choice((0.002, 0.1))},
        **({"lot_step": 0.001, "fee_asset": "coin"} if dice.random() < 0.2 else {}),
    }
    if kind == "live":
        credit, start_s = (1, START_S + NIGHT_START_S - 120) if schooled else (0.31, START_S)
        plan = make_plan(fields | {"market": "synthetic:live", "credit": credit, "base_interval_seconds": 15})
        market, strategy = replace(plan.charter.market, start_s=start_s), plan.charter.strategy
        plan = replace(
            plan, charter=replace(plan.charter, market=market, strategy=replace(strategy, history_candles=3))
        )
        killed_at: int | None = dice.randrange(15, 50) + 20 * schooled  # a live market has no end of its own
    else:
        hours, credits = (54, (0.8, 35)) if schooled else (20, (0.35, 0.38, 0.42, 35))
        plan = make_plan(fields | {"to": iso(START_S + hours * HOUR_S), "credit": dice.choice(credits)})
        killed_at = dice.randrange(3 * hours) if kind == "replay" and dice.random() < 0.6 else None
    if schooled:  # or no trial of an entry would end within so short a life
        plan = replace(plan, charter=replace(plan.charter, strategy=replace(plan.charter.strategy, hold_ticks=6)))
    cap = dice.choice((None, 2_000, 1_000_000)) if schooled and kind != "seamless" else None
    return Scenario(plan, kind == "seamless", dice.choice((0.02, 0.05, 0.1)), killed_at, schooled, cap)
