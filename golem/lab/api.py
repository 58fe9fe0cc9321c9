"""golem.backtest: the command's backtest, called from Python."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Any

from golem.assembly.manifest import overlay, read_manifest, validate
from golem.assembly.planning import Plan, make_plan
from golem.assembly.plans.strategy_plan import Candidate
from golem.core.calendar import iso
from golem.core.candles import Candle
from golem.core.errors import BadInput
from golem.core.trading.declarations import Value
from golem.lab.api_data import Frame, as_file
from golem.lab.api_result import BacktestResult, result_of
from golem.lab.counselled import backtest_as_asked
from golem.strategies.base import Strategy
from golem.strategies.lending import lend


def backtest(
    data: str | os.PathLike[str] | Frame | Iterable[Candle] | None = None,
    strategy: type[Strategy] | str | os.PathLike[str] | None = None,
    *,
    params: Mapping[str, Value] | None = None,
    capital: float | None = None,
    fee_bps: float | None = None,
    slippage_bps: float | None = None,
    start: str | date | None = None,
    end: str | date | None = None,
    seed: int | None = None,
    plain: bool | None = None,
    limits: Mapping[str, float | None] | None = None,
    manifest: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Value] | None = None,
    prompt: str | None = None,
    llm: bool | None = None,
    pool: str | os.PathLike[str] | Frame | None = None,
    rates: str | os.PathLike[str] | Frame | None = None,
    gas: str | os.PathLike[str] | Frame | None = None,
) -> BacktestResult:
    """Live a lineage in a plain loop, storing nothing. Raises BadInput, also if the strategy fails on the way.

    `data` is a candle file, a pandas DataFrame or candles; without it the market is made up. `strategy` is a class,
    a file or a template's name. `settings` holds any other manifest field. Arguments beat `manifest`,
    and both beat `prompt`, a request in plain words that no language model reads. With `llm` the life calls the
    installation's model, and the home's database counts what that costs. `pool`, `rates` and `gas` are files or
    DataFrames of a chain's history on the days of `data`.
    """
    arguments = {
        "capital": capital,
        "fee_bps": fee_bps,
        "slippage_bps": slippage_bps,
        "from": start,
        "to": end,
        "seed": seed,
        "plain": plain,
        "prompt": prompt,
        "llm": llm,
    }
    given = _plain("settings", settings) | _plain("arguments", {k: v for k, v in arguments.items() if v is not None})
    fields = overlay(read_manifest(_path("manifest", manifest)) if manifest is not None else {}, given)
    caged = {name: "none" if limit is None else limit for name, limit in _plain("limits", limits).items()}
    fields["limits"] = {**fields.get("limits", {}), **caged}
    fields["template_params"] = {**fields.get("template_params", {}), **_plain("params", params)}
    candidate = None
    if isinstance(strategy, type) and issubclass(strategy, Strategy):
        candidate = Candidate(strategy.__name__, strategy, None, lend(strategy))
    elif strategy is not None:
        fields = overlay(fields, _strategy_field(strategy))
    with ExitStack() as held:
        sources = {"data": data, "pool": pool, "rates": rates, "gas": gas}
        files = {name: _file(name, source, held) for name, source in sources.items() if source is not None}
        plan = _plan(overlay(fields, files), candidate)
    if candidate and not plan.named:
        plan = plan.renamed("backtest")  # a default name derives from source text, and a class has none
    _warn_of_gaps(plan)
    tested = backtest_as_asked(plan, lambda trouble: warnings.warn(trouble, stacklevel=4))
    if failure := tested.result.strategy_fault or tested.result.provisioning_error:
        raise BadInput(f"{tested.result.strategy} stopped before the end.\n{failure}")
    return result_of(tested, candidate.kind if candidate else None)


def _plan(fields: Mapping[str, Any], candidate: Candidate | None) -> Plan:
    if "prompt" not in fields:
        return make_plan(fields, (), candidate)
    if candidate:
        raise BadInput("Give either prompt or strategy, not both.")
    from golem.assembly.prompt.parser import parse
    from golem.assembly.prompt.proposal import propose

    proposal = propose(parse(validate(fields).prompt or ""), fields)
    for caution in proposal.cautions:
        warnings.warn(caution, stacklevel=3)
    return proposal.plan


def _plain(argument: str, values: Mapping[str, object] | None) -> dict[str, Any]:
    """A sweep in a notebook hands over NumPy's numbers."""
    if not isinstance(values, Mapping | None):
        raise BadInput(f"{argument} must be a dict of names and values, not a {type(values).__name__}.")
    return {name: getattr(value, "item", lambda value=value: value)() for name, value in (values or {}).items()}


def _file(argument: str, given: str | os.PathLike[str] | Frame | Iterable[Candle], held: ExitStack) -> Path:
    if isinstance(given, str | os.PathLike):
        return _path(argument, given)
    if argument == "data":
        return held.enter_context(as_file(given))
    if not isinstance(given, Frame):
        raise BadInput(f"{argument} must be a path or a pandas DataFrame, not a {type(given).__name__}.")
    return held.enter_context(as_file(given, f"{argument} DataFrame"))


def _path(argument: str, given: object) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise BadInput(f"{argument} must be a path, not a {type(given).__name__}.")
    return Path(given).expanduser()


def _strategy_field(given: object) -> dict[str, object]:
    if not isinstance(given, str | os.PathLike):
        raise BadInput(
            "strategy must be a class that extends golem.strategies.Strategy (the class, not an instance), "
            f"a .py file or a template's name, not {repr(given)[:60]}."
        )
    if isinstance(given, str) and not given.endswith(".py") and os.sep not in given:
        return {"template_id": given}
    return {"strategy": _path("strategy", given)}


def _warn_of_gaps(plan: Plan) -> None:
    market = plan.charter.market
    gaps = [one.time_s for one, next_ in pairwise(plan.candles) if next_.time_s - one.time_s > market.candle_s]
    if gaps:
        counted = "a gap" if len(gaps) == 1 else f"{len(gaps):,} gaps, the first"
        first = iso(gaps[0] + market.candle_s)
        warnings.warn(f"{market.label} has {counted} at {first}. Missing candles are not filled in.", stacklevel=3)
