"""The mind's part of the page: what learning was worth, each rule's life, dreams, mood and the cost of thought."""

from collections import Counter
from collections.abc import Sequence
from typing import Final

from golem.core.calendar import DAY_S
from golem.core.events.mind import DreamEnded, DreamInterrupted, EntryMoved, MoodChanged
from golem.core.money import dollars, to_usd
from golem.core.tiers import Tier
from golem.lab.lessons import Move, RuleLife, evidence_text
from golem.lab.report.curves import Curves
from golem.lab.report.headline import when
from golem.lab.report.history import History
from golem.lab.report.markup import Html, empty, facts, joined, note, signed, table, tag

LEADING_RULES: Final = 6
RULES: Final = 100  # of those that change trades, and again of forecasts
MOVES: Final = 30  # the newest, of one rule
TEXTS: Final = 100  # the newest, of dreams and of notes
MOODS: Final = 4
_RUNGS: Final = {"staged": "On trial", "validated": "Validated, at 20", "promoted": "Proved, at 400"}
_TIERS: Final = ("rules only", "a quick thought", "a deeper one", "the deepest")


def summary(history: History, curves: Curves) -> Html:
    if history.charter.plain:
        return empty("A plain run has no mind.")
    learned = facts(_learning(history, curves)) if history.rules is not None else empty("Learning was off.")
    return tag("div", learned, facts(_thought(history)), css="pair")


def rules(history: History) -> Html:
    if history.rules is None:
        return Html()
    vetoes = Counter(rule_id for _, ids in history.vetoes for rule_id in ids)

    def listed(lives: Sequence[RuleLife]) -> list[Html]:
        return [_rule(life, history, vetoes[life.id]) for life in lives]

    trading = [life for life in history.rules if life.changes_trades]
    forecasts = [life for life in history.rules if not life.changes_trades]
    key = [tag("span", tag("i", css=rung), words) for rung, words in _RUNGS.items()]
    key += [
        tag("span", tag("i", css="mark"), "Demoted, refuted or ended"),
        tag("span", tag("i", css="mark heir"), "Inherited"),
    ]
    how = (
        "A rule is tried in shadow, on outcomes that come after it was written. With no real edge, its evidence grows "
        "from 1 to 400 at most once in 400 tries. A successor has to prove it again, starting from 20."
    )
    parts = [tag("h3", "Rules that change trades"), note(how)]
    if trading:
        span = tag("p", tag("span", when(history.charter.market.start_s)[:10]), tag("span", when(history.end_s)[:10]))
        parts += [tag("div", tag("p", *key, css="key"), span, css="rule scale"), *listed(trading[:LEADING_RULES])]
    else:
        parts.append(empty("None was put on trial."))
    others = trading[LEADING_RULES:]
    parts.append(_folded("The other rules that were tried", len(others), listed(others[: RULES - LEADING_RULES])))
    parts.append(_folded("Forecasts, which change no trade", len(forecasts), listed(forecasts[:RULES])))
    return joined([*parts, _texts(history)])


def _learning(history: History, curves: Curves) -> list[tuple[str, str]]:
    lives, generations = history.rules or (), history.result.generations
    rows: list[tuple[str, str]] = [("Effect of learning", _effect(history, curves))]
    for label, changes_trades in (("Rules that change trades", True), ("Forecasts", False)):
        tried = [life for life in lives if life.changes_trades == changes_trades]
        rows.append((label, f"{sum(bool(life.proofs) for life in tried):,} proved, of {len(tried):,} tried"))
    dreams = f"{sum(each.dreams for each in generations):,}"
    if cut := len(history.told(DreamInterrupted)):
        dreams += f", {cut:,} cut short"
    rows += [("Entries vetoed", f"{len(history.vetoes):,}"), ("Dreams", dreams)]
    if moods := history.told(MoodChanged):
        spent_s: Counter[str] = Counter()
        for (time_s, mood), until_s in zip(moods, [*(time_s for time_s, _ in moods[1:]), history.end_s], strict=True):
            spent_s[mood.label] += until_s - time_s
        shares = (f"{label} {span_s / max(1, spent_s.total()):.0%}" for label, span_s in spent_s.most_common(MOODS))
        rows.append(("Mood, by time", ", ".join(shares)))
    return rows


def _effect(history: History, curves: Curves) -> str:
    if curves.mindless is None:
        return "not measured: there is no twin"
    if history.commands:
        return "not measured: the twin also lacks your commands"
    effect = to_usd(history.charter.capital_micros) * (curves.growth[-1] - curves.mindless[-1])
    effect = round(effect - history.result.real_cost, 2)
    amount = tag("strong", signed(f"{'+' * (effect > 0)}{dollars(effect)}", effect), id="effect")
    return joined([amount, " against its twin", ", after the model's cost" * bool(history.result.real_cost)])


def _thought(history: History) -> list[tuple[str, str]]:
    ticks = [sum(state.heartbeat.ticks_by_tier[tier] for state in history.states) for tier in Tier]
    rows = [(f"Ticks at {tier.name}, {_TIERS[tier]}", f"{ticks[tier] / max(1, sum(ticks)):.1%}") for tier in Tier]
    if days := (history.end_s - history.charter.market.start_s) / DAY_S:
        thinking = to_usd(sum(state.meter.spent.get("inference", 0) for state in history.states))
        metered = f"${history.result.credit_spent / days:,.3f}, of which ${thinking / days:,.3f} on thought"
        rows += [("Credit a day", metered), ("Real money a day", f"${_real_usd(history) / days:,.3f}")]
    return rows


def _real_usd(history: History) -> float:
    is_play = history.charter.chain is not None and not history.charter.chain.network.real_money
    return to_usd(sum(state.meter.real - is_play * state.meter.gas_real for state in history.states))


def _rule(life: RuleLife, history: History, vetoes: int) -> Html:
    start_s, moves = history.charter.market.start_s, life.moves[-MOVES:]

    def share(span_s: int) -> str:
        return f"{span_s / max(1, history.end_s - start_s):.2%}"

    track = []
    for move, until_s in zip(moves, [*(later.time_s for later in moves[1:]), history.end_s], strict=True):
        left, words = f"left:{share(move.time_s - start_s)}", _move_text(move)
        if move.status in _RUNGS:
            track.append(tag("i", css=move.status, style=f"{left};width:{share(until_s - move.time_s)}", title=words))
        if move.move in ("demoted", "inherited") or move.status not in _RUNGS:
            track.append(tag("i", css="mark heir" if move.move == "inherited" else "mark", style=left, title=words))
    record = f"{life.fate.capitalize()} · evidence {evidence_text(life.evidence)} after {life.trials:,} trials"
    record += f" · {vetoes:,} vetoed" * bool(vetoes)
    story = tag("details", tag("summary", record), *(note(_move_text(move)) for move in moves))
    words = tag("div", tag("p", life.sentence, " ", tag("code", life.id)), story)
    return tag("div", words, tag("div", *track, css="track"), css="rule")


def _move_text(move: Move) -> str:
    record = f", with evidence {evidence_text(move.evidence)} after {move.trials:,} trials" if move.trials else ""
    return f"{when(move.time_s)}, g{move.generation}: {move.move}{record}"


def _texts(history: History) -> Html:
    """A model may have written these."""
    dreams = [(time_s, dream.story) for time_s, dream in history.told(DreamEnded)]
    notes = [(time_s, moved.summary) for time_s, moved in history.told(EntryMoved) if moved.move == "noted"]
    parts = []
    for title, heading, texts in (
        ("Dreams", "Dream", dreams),
        ("Notes, which are never tried and never act", "Note", notes),
    ):
        rows = [(tag("time", when(time_s)), text) for time_s, text in texts[-TEXTS:]]
        parts.append(
            _folded(title, len(texts), [table(("Time", heading), rows)], f"the newest {TEXTS}" * (len(texts) > TEXTS))
        )
    return joined(parts)


def _folded(title: str, count: int, parts: Sequence[Html], shown: str = "") -> Html:
    shown = shown or (f"the leading {len(parts)}" if 1 < len(parts) < count else "")
    heading = f"{title} ({f'{shown} of ' if shown else ''}{count:,})"
    return tag("details", tag("summary", heading), *parts) if count else Html()
