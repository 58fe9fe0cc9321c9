"""What golem.backtest returns: the command's result, with trades and equity in dollars, coins and datetimes."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from golem.assembly.installing import install_command
from golem.core.calendar import moment
from golem.core.errors import BadInput
from golem.core.money import UNITS, dollars, to_usd
from golem.core.results import Result
from golem.core.snapshot.positions import stake_type
from golem.core.trading.positions import Trade
from golem.lab.backtest import Backtest
from golem.lab.lessons import RuleLife, rules_of
from golem.strategies.base import Strategy


class RoundTrip(NamedTuple):
    entry_time: datetime
    entry_price: float
    exit_time: datetime
    exit_price: float
    size: float  # in coins
    fees: float
    pnl: float  # after fees
    reason: str


class EquityPoint(NamedTuple):
    time: datetime  # a candle's close
    equity: float
    price: float


@dataclass(frozen=True, slots=True, repr=False)
class BacktestResult(Result):
    round_trips: list[RoundTrip]
    equity: list[EquityPoint]
    _tested: Backtest = field(compare=False)
    _kind: type[Strategy] | None = field(compare=False)  # a lent class loads only while something holds it

    def to_dict(self) -> dict[str, Any]:
        """What `golem backtest --json` prints."""
        printed: dict[str, Any] = json.loads(json.dumps(asdict(self._tested.result)))  # JSON has no tuples
        return printed

    @property
    def rules(self) -> list[RuleLife]:
        """Every rule that was put on trial, with its life. Those that change trades come first."""
        return rules_of(self._tested) or []

    @property
    def stakes(self) -> list[str | None]:
        """For each round trip, "lending", "liquidity", or None where it was in the coin itself."""
        return [stake_type(trade) for trade in self._tested.trades]

    def trades_frame(self) -> Any:
        """A pandas DataFrame with the columns of `--trades`."""
        frame = _frame(self.round_trips, RoundTrip._fields)
        return frame.assign(stake=self.stakes) if any(self.stakes) else frame

    def equity_frame(self) -> Any:
        """A pandas DataFrame of equity and price, indexed by time."""
        return _frame(self.equity, EquityPoint._fields).set_index("time")

    def write_report(self, path: str | PathLike[str]) -> Path:
        """The page that `--report` writes."""
        from golem.lab.report import write_report

        return write_report(self._tested, Path(path).expanduser())

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value}" for name, value in self.parameters.items())
        rows = {
            "Market": f"{self.market}, {self.candles:,} candles of {self.timeframe}",
            "Period": f"{self.start[:10]} to {self.end[:10]}",
            "Return": f"{self.return_pct:+.2f}% (buy and hold {self.buy_and_hold_pct:+.2f}%)",
            "Capital": f"{dollars(self.capital)} to {dollars(self.final_equity)}",
            "Drawdown": f"{self.max_drawdown_pct:.2f}% at worst",
            "Sharpe": "none" if self.sharpe is None else f"{self.sharpe:.2f}",
            "Trades": f"{self.trades:,}, of which {self.wins:,} won",
            "Costs": f"{dollars(self.fees)} in fees at {self.fee_bps:g} bps; slippage {self.slippage_bps:g} bps",
        }
        for label, tally in (("Skipped", self.skipped_signals), ("Cut", self.clipped_signals)):
            if tally:
                rows[label] = "; ".join(f"{count:,}: {reason}" for reason, count in tally.items())
        if tried := [life for life in self.rules if life.changes_trades]:
            rows["Learned"] = f"{sum(bool(life.proofs) for life in tried):,} of {len(tried):,} rules proved; see .rules"
        title = f"Backtest of {self.strategy}{f' ({values})' if values else ''}{', plain' if self.plain else ''}"
        return "\n".join([title, *(f"  {label:<9} {text}" for label, text in rows.items())])


def result_of(tested: Backtest, kind: type[Strategy] | None) -> BacktestResult:
    plan = tested.plan
    candles = plan.candles[: tested.result.candles]  # a lineage may end before its data does
    marks = tested.marks()[: len(candles)]
    equity = [
        EquityPoint(moment(mark.time_s), mark.equity, candle.close) for mark, candle in zip(marks, candles, strict=True)
    ]
    if equity:  # the closing sale is booked after the last close
        equity[-1] = equity[-1]._replace(equity=tested.result.final_equity)
    summary = {each.name: getattr(tested.result, each.name) for each in fields(Result)}
    trips = [_round_trip(trade) for trade in tested.trades]
    return BacktestResult(**summary, round_trips=trips, equity=equity, _tested=tested, _kind=kind)


def _round_trip(trade: Trade) -> RoundTrip:
    return RoundTrip(
        moment(trade.entry_s),
        trade.entry_price / UNITS,
        moment(trade.exit_s),
        trade.exit_price / UNITS,
        trade.units / UNITS,
        to_usd(trade.fee_micros),
        to_usd(trade.pnl_micros),
        trade.reason,
    )


def _frame(rows: Sequence[tuple[object, ...]], columns: Sequence[str]) -> Any:
    try:
        pandas = import_module("pandas")
    except ImportError:
        raise BadInput(f"A data frame needs pandas, which is not installed. Run: {install_command('frames')}") from None
    return pandas.DataFrame(rows, columns=list(columns))
