"""A testament, for reading."""

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from golem.cli.output import facts, printable, when
from golem.core.death.record import Bequest
from golem.core.death.testament import SECTIONS, Testament
from golem.core.money import dollars


def testament_screen(testament: Testament) -> list[RenderableType]:
    life = testament.lifetime
    parts: list[RenderableType] = [
        Text(f"The testament of {testament.golem_id}", "bold"),
        facts(
            [
                ("Lived", f"{when(life.born)} to {when(life.died)} UTC, {life.ticks:,} ticks"),
                ("Profit", f"{dollars(life.pnl_usd)}, with {life.trades:,} round trips closed"),
                ("Credit", f"{dollars(life.credit_spent_usd)} spent, {dollars(life.real_cost_usd)} of it real"),
                ("Positions", _settlement_text(testament)),
                *([("In short", testament.review)] if testament.review else []),
            ]
        ),
    ]
    silent = []
    for section in (*SECTIONS, "successor_advice"):
        title = section.replace("_i_", " I ").replace("_", " ")
        if lines := getattr(testament, section):
            parts += [
                "",
                Text(title[0].upper() + title[1:], "bold"),
                Padding(Text(printable("\n".join(lines))), (0, 2)),
            ]
        else:
            silent.append(title)
    closing = [f"Nothing to say under: {'; '.join(silent)}."] if silent else []
    return [*parts, "", Text("\n".join([*closing, f"SHA-256 {testament.checksum}"]), "dim")]


def _settlement_text(testament: Testament) -> str:
    record = testament.settlement
    if record.positions_went_to == Bequest.SUCCESSOR:
        return f"{record.positions_handed_over} handed to its successor"
    held = "".join(f"; still held: {left.size} {left.asset} ({left.why})" for left in record.leftovers)
    return f"{record.positions_closed} sold for {dollars(record.usdc_recovered)}{held}"
