"""PLAYBOOK.md. It is only ever written: nothing reads it back."""

import re
from collections.abc import Iterable, Sequence
from typing import Final

from golem.cli.output import printable, when
from golem.cli.screens.plan import limits_text, strategy_text
from golem.control.views.playbooks import Listed, Playbook
from golem.core.calendar import iso
from golem.core.mind.records import Revision
from golem.core.money import dollars
from golem.core.snapshot.graph import Edge

# Whatever could start markup in the middle of a line, bare links included. An underscore inside a word cannot.
_MARKUP: Final = re.compile(r"[\\`*\[\]<>|~&#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_LEARNING: Final = {
    "act": "A rule acts once it has proved itself on outcomes that it had not seen.",
    "advise": "Learning only advises: a rule that has proved itself acts after you approve it.",
    "off": "Learning is off, so it has no rules: your strategy and limits alone decide.",
}
_EVIDENCE: Final = "E is the evidence from paper trials. It starts at 1; 20 validates a rule, and 400 proves it."
_STATUSES: Final = {
    "staged": "on trial",
    "waiting": "waiting for a place on trial",
    "quarantined": "held back, since it contradicts an active rule",
    "deleted": "deleted by you",
}
_SOURCES: Final = {"miner": "mined", "dream": "dreamed", "model": "proposed by the model", "clade": "shared"}


def as_text(text: str) -> str:
    """On one line, and with nothing that Markdown would obey. Never start a line with it."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))


def evidence_text(evidence: float) -> str:
    return f"{evidence:,.0f}" if 100 <= evidence < 1e9 else f"{evidence:.3g}"


def playbook_markdown(book: Playbook) -> str:
    state = " It is dead, and this is how things stood at its end." if book.lifecycle == "dead" else ""
    blocks = [
        f"# Playbook of {as_text(book.golem_id)}",
        f"Revision {book.revision}, at tick {book.tick:,} ({when(book.timestamp)} UTC).{state} "
        f"{_LEARNING[book.learning]}",
        "## Mandate",
        _mandate(book),
    ]
    if book.learning != "off":
        blocks[1] += f" {_EVIDENCE}"
        blocks += _learned(book)
    by_regime = [(as_text(each.regime), each.trades, each.wins, dollars(each.pnl_usd)) for each in book.pnl_by_regime]
    blocks += ["## Profit by regime at entry"]
    blocks += [_table(("Regime", ">Round trips", ">Gained", ">Profit"), by_regime) or "No round trip has closed."]
    if book.learning != "off":
        by_rule = [(f"`{each.id}`", each.status, dollars(each.attribution_usd)) for each in book.pnl_by_rule]
        method = "The sum of its paper trials while it acted: the result with the rule, less that without."
        rows = _table(("Rule", "Status", ">Attribution"), by_rule)
        blocks += ["## Profit by rule", *([method, rows] if rows else ["No trial has settled while a rule acted."])]
    return "\n\n".join(blocks) + "\n"


def revisions_markdown(golem_id: str, revisions: Sequence[Revision]) -> str:
    items = [f"- **{each.number}**, {_cause(each)}{_changes(each)}" for each in revisions]
    return f"# Revisions of {as_text(golem_id)}'s playbook\n\n" + ("\n".join(items) or "No rule has acted.") + "\n"


def revision_markdown(golem_id: str, revision: Revision) -> str:
    acting = "\n".join(f"- `{entry_id}` {as_text(sentence)}" for entry_id, sentence in revision.acting)
    blocks = (
        f"# Playbook of {as_text(golem_id)}, revision {revision.number}",
        f"- Made {_cause(revision)}{_changes(revision)}",
        "## What acted then",
        acting or "No rule.",
    )
    return "\n\n".join(blocks) + "\n"


def _learned(book: Playbook) -> list[str]:
    def rules(listed: Iterable[Listed], none: str = "None.") -> str:
        return "\n".join(_rule(book, each) for each in listed) or none

    owners = book.mandate.parameters
    moved = [
        f"- Its rules set {as_text(f'{name} to {now:g}, where you have {owners.get(name)}')}."
        for name, now in book.adjusted.items()
    ]
    blocks = ["## Active rules", rules(book.active_rules, "No rule that sizes entries has proved itself.")]
    blocks += ["## Parameters", "\n".join(moved) or "Your values are in force."]
    blocks += [rules(book.parameter_rules)] if book.parameter_rules else []
    blocks += ["## Guards (unproven)", rules(book.guards)]
    blocks += ["## Forecasts and causal links", rules(book.forecasts, "No forecast has proved itself.")]
    if book.causal_edges:
        headings = ("Feature", "Domain", ">Lag", ">Hit rate", ">Trials", "Rule")
        blocks += [
            "The causal graph has an edge for each clause of a link, and those on trial are marked with a question "
            "mark. A hit rate counts only the candles on which the link differed from the default forecast.",
            _table(headings, [_edge(edge) for edge in book.causal_edges]),
        ]
    if book.causal_walks:
        blocks += ["Where one link forecasts what another reads:", "\n".join(map(_walk, book.causal_walks))]
    blocks += ["## On trial", rules(book.on_trial), "## Inherited", rules(book.inherited)]
    return [*blocks, "## Refuted", rules(book.refuted)]


def _mandate(book: Playbook) -> str:
    mandate = book.mandate
    lines = [
        f"Run {as_text(strategy_text(mandate.strategy, mandate.parameters))} on {as_text(mandate.market)}.",
        f"Limits: {limits_text(mandate.limits)}.",
        *([f"Buy at {mandate.risk_scale:.0%} size."] if mandate.risk_scale != 1 else []),
        *([] if mandate.buying else ["Stop buying."]),
    ]
    return "\n>\n".join(f"> {line}" for line in lines)


def _rule(book: Playbook, rule: Listed) -> str:
    gain = f"{rule.gain:+.0f} hits" if rule.is_forecast else dollars(rule.gain)
    record = f"E {evidence_text(rule.evidence)} after {rule.trials:,} trial{'s' * (rule.trials != 1)}"
    record += f" ({gain} on paper)" if rule.trials else ""
    record += (
        f"; attribution {dollars(rule.attribution_usd)}"
        if rule.attribution_usd or (rule.standing == "acted" and not rule.is_forecast)
        else ""
    )
    origin = f"{_SOURCES[rule.source]} by {as_text(rule.source_golem)}".replace("model by", "model to")
    lines = [
        f"- `{rule.id}` {as_text(rule.sentence)}",
        f"  - {_standing(book, rule)}: {record}. Provenance: {rule.provenance}, {origin}.",
    ]
    if rule.standing == "advice" and book.lifecycle != "dead":
        lines.append(f"  - To let it act: `golem approve {book.name} {rule.id}`")
    if rule.note:
        lines.append(f'  - The reason given, which decides nothing: "{as_text(rule.note)}"')
    return "\n".join(lines)


def _standing(book: Playbook, rule: Listed) -> str:
    if rule.standing == "acted":
        return "**Acted**" if book.lifecycle == "dead" else "**Acts**"
    if rule.standing in ("advice", "disabled"):
        return "**Advice**" if rule.standing == "advice" else "**Disabled by you**"
    words = _STATUSES.get(rule.status, rule.status).capitalize()
    if rule.standing:
        words += ", and off while it fires so often" * rule.too_frequent + ", approved" * bool(rule.owners_word)
    return words


def _edge(edge: Edge) -> tuple[object, ...]:
    rate, doubt = "" if edge.hit_rate is None else f"{edge.hit_rate:.0%}", "?" * (edge.status != "promoted")
    cause = as_text(f"{edge.feature} {edge.op} {edge.value}")
    return cause, f"{edge.domain} {edge.outcome}", edge.lag, rate, edge.trials, f"`{edge.rule_id}`{doubt}"


def _walk(walk: Sequence[Edge]) -> str:
    hops = "".join(f" → {edge.domain} {edge.outcome} (lag {edge.lag}, `{edge.rule_id}`)" for edge in walk)
    return f"- From {as_text(walk[0].feature)}{hops}"


def _cause(revision: Revision) -> str:
    return f"at tick {revision.tick:,} ({when(iso(revision.time_s))} UTC): {as_text(revision.reason)}."


def _changes(revision: Revision) -> str:
    changed = (("In", revision.added), ("Out", revision.removed))
    return "".join(f"\n  - {verb}: `{each}` {as_text(sentence)}" for verb, rules in changed for each, sentence in rules)


def _table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Empty if it has no rows. A heading that starts with > is that of a column of numbers."""
    top = [[each.lstrip(">") for each in headings], ["--:" if each[0] == ">" else "---" for each in headings]]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (*top, *rows)) if rows else ""
