"""Lists of lineages, trades, fills and events, as tables and as JSON."""

from collections.abc import Sequence
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from golem.cli.output import percent, signed, table, when
from golem.cli.screens.status import holdings
from golem.core.calendar import iso
from golem.core.events.event import Envelope
from golem.core.money import UNITS, dollars, figure, to_usd, worth_micros
from golem.core.snapshot.components import Snapshot
from golem.core.snapshot.details import Position
from golem.core.snapshot.outline import Mode
from golem.core.snapshot.positions import LENDING, stake_type
from golem.core.trading.ledger import Entry
from golem.core.trading.positions import Trade
from golem.core.visibility import Visibility, project
from golem.lab.trades_csv import row_of

JsonRow = dict[str, Any]


def listing(snapshot: Snapshot) -> JsonRow:
    return {
        "name": snapshot.identity.name,
        "golem_id": snapshot.identity.golem_id,
        "lifecycle": snapshot.lifecycle,
        "strategy": snapshot.identity.strategy_family,
        "tick": snapshot.tick,
        "nav_usdc": snapshot.performance.nav_usdc,
        "return_pct": snapshot.performance.return_pct,
        "positions": len(snapshot.performance.positions),
        "mode": snapshot.identity.mode,
        "network": snapshot.identity.chains[0],
    }


def list_screen(snapshots: Sequence[Snapshot]) -> RenderableType:
    rows = [
        (
            each.identity.name,
            f"g{each.identity.generation_number}",
            "dying" if each.lifecycle == "terminal" else each.lifecycle,
            each.identity.strategy_family,
            dollars(each.performance.nav_usdc),
            percent(each.performance.return_pct),
            ", ".join(_kind(held) for held in each.performance.positions) or "cash",
            _money(each),
        )
        for each in snapshots
    ]
    return table(("Lineage", "Newest", "State", "Strategy", ">Capital", ">Return", "Holding", "Money"), rows)


def _kind(held: Position) -> str:
    return held.asset if held.position_type == "spot" else held.position_type


def _money(snapshot: Snapshot) -> RenderableType:
    who = snapshot.identity
    if who.mode == Mode.LIVE:
        return Text(f"REAL, {who.chains[0]}", "bold red")
    return "paper" if who.custody is None else f"play, {who.chains[0]}"


def trade_row(trade: Trade) -> JsonRow:
    return {
        name: cell if name.endswith(("time", "reason", "stake")) else float(cell)
        for name, cell in row_of(trade).items()
    }


def trades_screen(trades: Sequence[Trade], snapshot: Snapshot) -> list[RenderableType]:
    staked = any(trade.stake for trade in trades)
    headings = ("What", "Opened", ">At", "Closed") if staked else ("Bought", ">At", "Sold")
    rows: list[Sequence[RenderableType]] = [
        (
            *([stake_type(trade) or "coins"] if staked else []),
            when(iso(trade.entry_s)),
            "" if stake_type(trade) == LENDING else figure(trade.entry_price / UNITS),
            when(iso(trade.exit_s)),
            "" if stake_type(trade) == LENDING else figure(trade.exit_price / UNITS),
            signed(dollars(to_usd(trade.pnl_micros)), trade.pnl_micros),
            trade.reason,
        )
        for trade in trades
    ]
    total = dollars(to_usd(sum(trade.pnl_micros for trade in trades)))
    summary = (
        f"{len(trades):,} round trips, {total} after fees{', before gas' * bool(snapshot.economic.gas)}."
        if trades
        else "No round trip has closed."
    )
    if held := holdings(snapshot):
        summary += f" Still open: {held}; --fills lists its buys."
    return [*([table((*headings, ">At", ">Profit", "Why"), rows)] if rows else []), summary]


def fill_row(entry: Entry) -> JsonRow:
    fill = entry.fill
    assert fill is not None
    return {
        "order_id": entry.order_id,
        "time": iso(fill.time_s),
        "side": entry.kind,
        "size": fill.units / UNITS,
        "price": fill.price / UNITS,
        "fee": to_usd(fill.fee_micros + worth_micros(fill.fee_units, fill.price)),
        **({"tx_hash": fill.tx_hash} if fill.tx_hash else {}),
    }


def fills_screen(rows: Sequence[JsonRow]) -> RenderableType:
    cells = [
        (
            when(row["time"]),
            row["side"],
            figure(row["size"]),
            figure(row["price"]),
            dollars(row["fee"]),
            row["order_id"],
        )
        for row in rows
    ]
    return table(("Time", "Side", ">Size", ">Price", ">Fee", "Order"), cells) if rows else "No order has been filled."


def event_row(golem_id: str, envelope: Envelope) -> JsonRow:
    return {
        "type": envelope.event.type,
        "golem_id": golem_id,
        "sequence": envelope.sequence,
        "tick": envelope.tick,
        "timestamp": envelope.time_s * 1000,
        "payload": project(envelope.event, Visibility.OWNER),
    }


def event_line(golem_id: str, envelope: Envelope) -> str:
    return f"{when(iso(envelope.time_s))}  {golem_id}  {envelope.event.words()}"
