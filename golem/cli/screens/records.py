"""Lists of lineages, trades, fills and events, as tables and as JSON."""

from collections.abc import Sequence
from typing import Any

from rich.console import RenderableType

from golem.cli.output import percent, signed, table, when
from golem.cli.screens.status import holdings
from golem.core.calendar import iso
from golem.core.events.event import Envelope
from golem.core.money import UNITS, dollars, figure, to_usd, worth_micros
from golem.core.snapshot.components import Snapshot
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
            ", ".join(held.asset for held in each.performance.positions) or "cash",
        )
        for each in snapshots
    ]
    return table(("Lineage", "Newest", "State", "Strategy", ">Capital", ">Return", "Holding"), rows)


def trade_row(trade: Trade) -> JsonRow:
    return {name: cell if name.endswith(("time", "reason")) else float(cell) for name, cell in row_of(trade).items()}


def trades_screen(trades: Sequence[Trade], snapshot: Snapshot) -> list[RenderableType]:
    rows = [
        (
            when(iso(trade.entry_s)),
            figure(trade.entry_price / UNITS),
            when(iso(trade.exit_s)),
            figure(trade.exit_price / UNITS),
            signed(dollars(to_usd(trade.pnl_micros)), trade.pnl_micros),
            trade.reason,
        )
        for trade in trades
    ]
    total = dollars(to_usd(sum(trade.pnl_micros for trade in trades)))
    summary = f"{len(trades):,} round trips, {total} after fees." if trades else "No round trip has closed."
    if held := holdings(snapshot):
        summary += f" Still open: {held}; --fills lists its buys."
    return [*([table(("Bought", ">At", "Sold", ">At", ">Profit", "Why"), rows)] if rows else []), summary]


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
