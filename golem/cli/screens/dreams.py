"""The dream journal, and one dream in full."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from golem.cli.output import facts, table, when
from golem.cli.screens.playbook import evidence_text
from golem.control.views.dreams import Journal, Page
from golem.core.mind.dreams.journal import Replay
from golem.core.money import dollars


def journal_screen(journal: Journal) -> list[RenderableType]:
    if not journal.pages:
        return [f"{journal.golem_id} has not dreamed{'' if journal.learns else ': its learning is off'}."]
    rows = [
        (
            str(page.cycle),
            when(page.time),
            page.trigger,
            str(page.episodes_replayed),
            str(len(page.hypotheses)),
            f"{page.quality:.2f}",
            {"finished": "", "interrupted": "cut short"}.get(page.state, page.state),
        )
        for page in journal.pages
    ]
    shown = f"{len(rows):,} of {journal.cycles:,}" if len(rows) < journal.cycles else f"{len(rows):,}"
    return [
        table((">Dream", "Began", "Why", ">Replayed", ">Rules", ">Quality", " "), rows),
        f"Dreams of {journal.golem_id}: {shown}. --cycle {journal.pages[-1].cycle} tells the last in full.",
    ]


def dream_screen(page: Page) -> list[RenderableType]:
    steps = ", ".join(page.steps_done).replace("_", " ") or "no step"
    summary = (
        ("Began", f"{when(page.time)} UTC, tick {page.tick:,}: {page.trigger} (urgency {page.urgency:.2f})"),
        ("Cut short", page.interrupted and f"{page.interrupted}, after {steps}"),
        ("Under way", page.state == "under way" and f"through {steps}"),
        ("Cost", f"${page.spent_usd:.4f} of credit, from a budget of ${page.budget_usd:.4f} ({page.tier})"),
        ("Quality", f"{page.quality:.2f}"),
        ("Journal", page.story),
        ("Its words", page.voice),
        ("The model", page.narrative),
    )
    residue = [
        (f"{each.emotional_charge:.2f}", each.description + " (A new rule covers it.)" * each.resolved_in_dream)
        for each in page.residue
    ]
    replays = [
        (str(each.episode), dollars(each.market), dollars(each.costs), dollars(each.rules), _second_thoughts(each))
        for each in page.replays
    ]
    threats = [
        (
            each.description,
            f"{each.impact_severity:.1%}",
            f"{each.response_confidence:.0%}",
            "past the limit" * each.is_gap,
        )
        for each in page.rehearsals
    ]
    staged = [
        (each.id, each.sentence, f"{each.status}, E {evidence_text(each.evidence)} after {each.trials}")
        for each in page.hypotheses
    ]
    fragments = [(f"{each.t:.1f}", each.content + " (Staged.)" * each.promoted_to_staging) for each in page.fragments]
    return [
        Text(f"Dream {page.cycle}", "bold"),
        facts((label, text) for label, text in summary if text),
        *_part("On its mind (onset)", (">Charge", "Thread"), residue),
        *_part("The model's associations", ("Link",), [(link,) for link in page.links]),
        *_part("Entries replayed (NREM, REM)", (">Episode", ">Market", ">Costs", ">Rules", "What if"), replays),
        *_part("Threats rehearsed (REM)", ("Threat", ">Capital lost", ">Stops saved", " "), threats),
        *_part("Rules put on trial", ("Rule", "Says", "Since then"), staged),
        *_part("Half-formed ideas (return)", (">Past t", "Idea"), fragments),
    ]


def _second_thoughts(replay: Replay) -> str:
    better = [f"{replay.better}: {dollars(replay.regret)} better"] if replay.better else []
    stressed = [] if replay.stressed is None else [f"{replay.stress}: {dollars(replay.stressed)}"]
    return "; ".join(better + stressed)


def _part(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[RenderableType]:
    return ["", Text(title, "bold"), Padding(table(headings, rows), (0, 0, 0, 2), expand=False)] if rows else []
