"""The text by which a memory is searched. A text model cannot read figures, so the telling ones become words."""

import re
from typing import Final

from golem.core.mind.entries import Entry
from golem.core.mind.retrieval import Memory
from golem.core.mind.rules import OPERATORS, Kind, Rule

_NUMBER: Final = re.compile(r"[-+]?\$?\d+(,\d{3})*(\.\d+)?")
_RSI: Final = re.compile(r"RSI is (\d+)")
_QUARTERS: Final = ("at night", "in the morning", "in the afternoon", "in the evening")  # of the UTC day


def gist(memory: Memory) -> str:
    """Episodes that differ only in their figures have one gist, so thousands become dozens."""
    if isinstance(memory, Entry):
        return " ".join(filter(None, (memory.content, _plainly(memory.rule) if memory.rule else "", memory.note)))
    text = _RSI.sub(lambda found: "RSI is overbought" if float(found[1]) > 50 else "RSI is oversold", memory.text)
    outcome = "" if not memory.net_pnl else " It made a profit." if memory.net_pnl > 0 else " It lost money."
    return _NUMBER.sub("N", text) + outcome


def _plainly(rule: Rule) -> str:
    effect = rule.effect
    if effect.kind not in (Kind.VETO, Kind.SCALE):
        return ""
    clauses = [clause for clause in rule.when if clause.feature == "hour_utc"]
    hours = [hour for hour in range(24) if all(OPERATORS[clause.op](hour, clause.number) for clause in clauses)]
    quarters = dict.fromkeys(_QUARTERS[hour // 6] for hour in hours)
    when = f" {' or '.join(quarters)}" if 0 < len(quarters) < len(_QUARTERS) else ""
    return f"{'Do not buy' if effect.kind is Kind.VETO else 'Buy less' if effect.cuts_risk else 'Buy more'}{when}."
