"""A charter written back as a manifest, with nothing left to a default."""

import json
from collections.abc import Mapping
from dataclasses import asdict

from golem.core.calendar import iso
from golem.core.charter import Charter
from golem.core.money import UNITS, to_usd
from golem.lab.report.history import History


def manifest_text(history: History) -> str:
    charter = history.charter
    strategy, terms = charter.strategy, charter.terms
    fields = {
        **({"strategy": next(iter(strategy.sources))} if strategy.sources else {"template_id": strategy.name}),
        **_market(history),
        "seed": charter.seed,
        "capital": to_usd(charter.capital_micros),
        "fee_bps": terms.fee_ppm / 100,
        "slippage_bps": terms.slippage_ppm / 100,
        "min_order_usd": to_usd(terms.min_order_micros),
        "lot_step": terms.lot_units / UNITS if terms.lot_units > 1 else 0,
        "fee_asset": "coin" if terms.fee_in_coin else "cash",
        "strategy_timeout_seconds": float(strategy.timeout_s),
        **({"plain": True} if charter.plain else _life(charter)),
    }
    limits = {name: "none" if value is None else value for name, value in asdict(charter.limits).items()}
    tables = {"template_params": strategy.values, "limits": {} if charter.plain else limits}
    return "\n\n".join([_toml(fields), *(f"[{name}]\n{_toml(rows)}" for name, rows in tables.items() if rows)]) + "\n"


def _market(history: History) -> dict[str, object]:
    market = history.charter.market
    fields: dict[str, object] = {"data": market.label} if market.kind == "file" else {"market": market.kind}
    if (yields := market.history) and yields.sha256:
        fields |= {part: name for part in ("pool", "rates", "gas") if (name := getattr(yields, part))}
        fields |= {"pool_fee_bps": yields.pool_fee_ppm / 100} if yields.pool else {}
        fields |= {"aave_reserve_factor": yields.reserve_factor} if yields.rates else {}
    if market.is_replay:
        end_s = history.candles[-1].time_s + market.candle_s
        fields |= {"asset": market.asset, "from": iso(market.start_s), "to": iso(end_s)}
    return fields


def _life(charter: Charter) -> dict[str, object]:
    terms = charter.mortality
    return {
        **({"credit": to_usd(charter.credit_micros)} if terms.metered else {"mode": "self_hosted"}),
        **({"monthly_credit_usd": to_usd(terms.monthly_credit_micros)} if terms.monthly_credit_micros else {}),
        "immortal": terms.immortal,
        "strict_mortality": terms.strict,
        "auto_respawn": True if terms.respawns is None else terms.respawns,
        "learning": charter.learning,
        **({"genome": f"{charter.genome.golem_id}.json"} if charter.genome else {}),  # as golem genome writes it
        "dreams": charter.dreams,
        **({"llm": charter.llm} if charter.llm == charter.market.is_replay else {}),  # where it is not the default
        "disposition": charter.disposition,
        "base_interval_seconds": charter.base_interval_s,
        "max_daily_cost_usd": to_usd(charter.daily_cap_micros),
        "reserve_floor": to_usd(terms.reserve_floor_micros),
        "reserve_fraction": terms.reserve_fraction,
        "senescence_threshold": terms.senescence_threshold,
        "grace_ticks": terms.grace_ticks,
        "base_hazard": terms.base_hazard,
    }


def _toml(fields: Mapping[str, object]) -> str:
    """JSON writes strings, numbers and booleans as TOML does."""
    keys = (key if key.isascii() else f'"{key}"' for key in fields)
    return "\n".join(
        f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in zip(keys, fields.values(), strict=True)
    )
