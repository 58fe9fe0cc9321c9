"""Trades and vetoes, each with its reasons."""

from collections.abc import Sequence
from typing import Final

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from golem.cli.output import facts, printable, when
from golem.control.views.decisions import Decision, Ending
from golem.core.events.mind import RuleFired
from golem.core.money import dollars, figure

ENDINGS_SHOWN: Final = 5
_STANDINGS: Final = {"acted": "Rule acted", "on trial": "On trial", "advice": "Advice", "disabled": "Disabled"}
_CAUSES: Final = {
    "signal": "a signal",
    "stop": "a stop",
    "limit": "a limit",
    "steer": "your steer",
    "kill": "your kill",
    "settlement": "settlement",
}
_VERBS: Final[dict[str | None, str]] = {
    "supply": "lend",
    "redeem": "take back",
    "open_range": "open a range with",
    "close_range": "close a range of",
}
_TIERS: Final = {"T0": "rules only", "T1": "a small review", "T2": "a fuller review", "T3": "the fullest review"}


def decisions_screen(found: Sequence[Decision], earlier: bool) -> list[RenderableType]:
    parts: list[RenderableType] = []
    for decision in found:
        parts += [_headline(decision), Padding(facts(_rows(decision)), (0, 0, 1, 2), expand=False)]
    if earlier:
        parts.append(f"These are the newest {len(found):,}. --limit shows more.")
    return parts or ["It has had no signal to act on."]


def _headline(decision: Decision) -> Text:
    if decision.stake:
        what, style = decision.stake.words().removesuffix(f" ({decision.stake.reason})."), "bold"
    elif decision.fill_price is not None:
        deal = f"{figure(decision.filled_size)} at {figure(decision.fill_price)}"
        what, style = f"{'Bought' if decision.side == 'buy' else 'Sold'} {deal}", "bold"
    elif decision.order_id:
        state = "is on its way" if decision.outcome == "open" else f"was {decision.outcome}"
        what, style = f"An order to {_VERBS.get(decision.side, decision.side)} {decision.amount} {state}", "bold yellow"
    else:
        size = (
            f"{'stake' if decision.side in _VERBS else 'buy'} of {dollars(decision.wanted_usd)}"
            if decision.wanted_usd
            else "signal"
        )
        what, style = f"{decision.outcome.capitalize()} a {size}", "bold yellow"
    place = f"  {decision.order_id or decision.golem_id}, tick {decision.tick:,}"
    return Text.assemble(f"{when(decision.time)}  ", (printable(what), style), (place, "dim"))


def _rows(decision: Decision) -> list[tuple[str, str]]:
    features = (
        f"{name}={value if isinstance(value, str) else f'{value:g}'}" for name, value in decision.features.items()
    )
    forced, tier, endings = decision.by != "signal", decision.tier, decision.endings
    rows = [
        ("Forced by", f"{_CAUSES[decision.by]} ({decision.signal})") if forced else ("Signal", decision.signal),
        ("Size", _size(decision)),
        ("Limit", decision.limit),
        *map(_rule, decision.rules),
        ("Mood", _mood(decision)),
        ("Probes", "\n".join(decision.probes) or (tier and "none fired")),
        ("Tier", tier and f"{tier}, {_TIERS[tier]}"),
        ("Thought", decision.thought),
        ("Features", " ".join(features)),
        *(("Earlier", episode) for episode in decision.similar),
        ("Venue", decision.order_detail),
        *(("Ended", _ending(each)) for each in endings[:ENDINGS_SHOWN]),
    ]
    if later := endings[ENDINGS_SHOWN:]:
        rows.append(("Ended", f"in {len(later):,} more sales, for {dollars(sum(each.pnl_usd for each in later))}"))
    if decision.side == "buy" and decision.filled_size and not endings:
        rows.append(("Ended", "not sold"))
    return [(label, text) for label, text in rows if text]


def _size(decision: Decision) -> str | None:
    wanted, ruled, allowed = decision.wanted_usd, decision.after_rules_usd, decision.allowed_usd
    if wanted is None or allowed is None:
        return decision.amount if decision.side == "buy" else None
    if allowed == wanted and ruled in (None, wanted):
        return f"{dollars(wanted)}, as asked"
    after_rules = "" if ruled is None or ruled == wanted else f", {dollars(ruled)} after rules"
    return f"{dollars(wanted)} asked{after_rules}, {dollars(allowed)} ordered"


def _rule(fired: RuleFired) -> tuple[str, str]:
    effect = f"{fired.factor:.0%} of the size" if fired.factor else "a veto"
    did = effect if fired.standing == "acted" else f"would have been {effect}"
    why = "" if fired.standing in _STANDINGS else f"; {fired.standing}"
    return _STANDINGS.get(fired.standing, "Rule off"), f"{fired.sentence} [{fired.id}: {did}{why}]"


def _mood(decision: Decision) -> str | None:
    if decision.mood is None or decision.mood_factor == 1 or decision.outcome == "vetoed":
        return decision.mood
    share = f"{decision.mood_factor:.0%} of the size"
    return f"{decision.mood}: {share}" if decision.mood_acted else f"{decision.mood}: advised {share}, not taken"


def _ending(ending: Ending) -> str:
    result = f"{'gain' if ending.pnl_usd >= 0 else 'loss'} of {dollars(abs(ending.pnl_usd))}"
    return f"{when(ending.time)} by {_CAUSES[ending.by]} ({ending.reason}), at {figure(ending.price)}: a {result}"
