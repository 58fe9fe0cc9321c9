"""A testament, for reading."""

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from golem.cli.output import facts, printable, when
from golem.cli.screens.status import spent_text
from golem.core.death.record import Bequest
from golem.core.death.testament import SECTIONS, Lesson, Testament
from golem.core.money import dollars
from golem.lab.lessons import evidence_text


def testament_screen(testament: Testament) -> list[RenderableType]:
    life = testament.lifetime
    parts: list[RenderableType] = [
        Text(f"The testament of {testament.golem_id}", "bold"),
        facts(
            [
                ("Lived", f"{when(life.born)} to {when(life.died)} UTC, {life.ticks:,} ticks"),
                ("Profit", f"{dollars(life.pnl_usd)}, with {life.trades:,} round trips closed"),
                (
                    "Credit",
                    spent_text(life.credit_spent_usd, life.real_cost_usd, testament.gas_usd, testament.real_money),
                ),
                *([("Money", _money_text(testament))] if testament.network != "paper" else []),
                ("Positions", _settlement_text(testament)),
                *([("Verdict", verdict.words)] if (verdict := testament.anti_copying) else []),
                *([("In short", testament.review)] if testament.review else []),
                *([("Last words", testament.last_words)] if testament.last_words else []),
            ]
        ),
    ]
    silent = []
    sections = {section: getattr(testament, section) for section in (*SECTIONS, "successor_advice")} | {
        "my_most_vivid_moments": [f"{when(each.time)}  {each.text}" for each in testament.vivid_episodes],
        "toxic_entries": [_lesson_text(each) for each in testament.toxic_entries],
        "my_final_playbook": [_lesson_text(each) for each in testament.playbook],
    }
    for section, lines in sections.items():
        title = section.replace("_i_", " I ").replace("_", " ")
        if lines:
            parts += [
                "",
                Text(title[0].upper() + title[1:], "bold"),
                Padding(Text(printable("\n".join(lines))), (0, 2)),
            ]
        else:
            silent.append(title)
    closing = [f"Nothing to say under: {'; '.join(silent)}."] if silent else []
    return [*parts, "", Text("\n".join([*closing, f"SHA-256 {testament.checksum}"]), "dim")]


def _money_text(testament: Testament) -> str:
    kind = "REAL MONEY" if testament.real_money else "play money"
    return f"{kind} on {testament.network}; {dollars(testament.gas_usd)} of gas, which is not taken off the profit"


def _lesson_text(lesson: Lesson) -> str:
    standing = "acted" if lesson.acted else lesson.status
    record = f"evidence {evidence_text(lesson.evidence)}, {lesson.confirmed:,} for and {lesson.contradicted:,} against"
    return f"{lesson.content} [{lesson.id}, {standing}: {record}]"


def _settlement_text(testament: Testament) -> str:
    record = testament.settlement
    if record.positions_went_to == Bequest.SUCCESSOR:
        return f"{record.positions_handed_over} handed to its successor"
    held = "".join(f"; still held: {left.size} {left.asset} ({left.why})" for left in record.leftovers)
    return f"{record.positions_closed} sold for {dollars(record.usdc_recovered)}{held}"
