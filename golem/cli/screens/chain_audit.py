"""A ledger beside its chain."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from golem.core.money import CASH, MICROS, UNITS, decimal_text
from golem.core.trading.ledger import TANK
from golem.core.trading.stakes import LENT, POOLED
from golem.venues.chain.auditing import ChainAudit

_NAMES = {CASH: CASH, LENT: "Aave shares", POOLED: "Liquidity", TANK: "ETH for gas"}
_ALWAYS = ("in the ledger", "on chain")
_SCALES = {CASH: MICROS, LENT: MICROS, POOLED: 1}


def chain_audit_screen(report: ChainAudit) -> RenderableType:
    gas = decimal_text(report.gas_wei, UNITS)
    lead = (
        f"{report.transactions:,} transactions were fetched again from {report.network}. Their gas came to {gas} ETH."
    )
    table = Table.grid(padding=(0, 2))
    for held in report.holdings:
        scale = _SCALES.get(held.asset, UNITS)
        parts = {
            "in the ledger": held.ledger,
            "your own": held.owners_own,
            "on chain": held.chain,
            "returned": held.returned,
        }
        shown = [f"{decimal_text(amount, scale)} {what}" for what, amount in parts.items() if amount or what in _ALWAYS]
        if held.ledger or held.chain or held.asset == CASH:
            table.add_row(_NAMES.get(held.asset, "WETH"), ", ".join(shown))
    block: list[RenderableType] = (
        [Text(f"Balances of {report.account} at block {report.block:,}:"), table] if report.block else []
    )
    return Group(Text(lead), *block, *map(Text, report.remarks))
