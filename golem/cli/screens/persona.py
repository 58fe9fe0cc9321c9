"""The Persona, and the six work organs with their schedule."""

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from golem.cli.output import facts, table, when
from golem.core.calendar import timeframe_text
from golem.core.persona.projection import Json
from golem.core.persona.seeding import SUMMARY_CHARS, one_line
from golem.core.persona.swarm import Swarm

_LISTED = 10


def persona_screen(portrait: Json) -> list[RenderableType]:
    agent, presentation = portrait["agent"], portrait["presentation"] or {}
    summary = (
        ("Says", portrait["says"]),
        ("Manner", portrait["manner"]),
        ("Voice", presentation.get("voiceSummary")),
        ("Pronouns", presentation.get("pronouns")),
        ("Mood", portrait["perceived_state_overlays"][0]["mood"]),
        ("Seeded from", _origin(portrait)),
    )
    traits = [
        (_line(name), family.replace("_", " "), *(f"{figure:.2f}" for figure in trait.values()))
        for family, held in agent["canonical_state"].items()
        if family != "values"
        for name, trait in list(held.items())[:_LISTED]
    ]
    return [
        Text(f"{_line(agent['identity']['name'])}, the persona of {agent['identity']['golem_id']}", "bold"),
        facts((label, _line(text)) for label, text in summary if text),
        "",
        table(("Trait", "Family", ">Mean", ">Plasticity", ">Now"), traits),
        *_kept(agent, "It keeps"),
    ]


def organs_screen(portraits: list[Json], swarm: Swarm) -> list[RenderableType]:
    roles = [
        (each["role_id"], each["agent"]["agent_id"], each["mission"], each["authority_boundary"]) for each in portraits
    ]
    turns = [
        (
            turn.role_id,
            turn.duty,
            when(turn.next_due),
            timeframe_text(turn.cooldown_seconds) if turn.cooldown_seconds else "",
            f"{turn.initiative:.2f}" if turn.next_due else "",
            "; ".join(filter(None, ("frozen" * turn.frozen, turn.note))),
        )
        for turn in swarm.turns
    ]
    return [
        table(("Role", "Agent", "Does", "Boundary"), roles),
        "",
        table(("Role", "Turn", "Next due (UTC)", ">Cooldown", ">Initiative", " "), turns),
        *([f"Turns are frozen, since {swarm.frozen_because}."] if swarm.frozen_because else []),
        *(part for each in portraits for part in _kept(each["agent"], f"The {each['role_id']} role keeps")),
    ]


def _line(text: str) -> str:
    return one_line(text, SUMMARY_CHARS)


def _origin(portrait: Json) -> str:
    first = f"its {portrait['disposition']} disposition"
    if source := portrait["provenance"]:
        first = f"an import of {source['sourceDocumentId']} ({source['sourceSystem']}, {source['exportedAt'][:10]})"
    return f"its predecessor; at first, {first}" if portrait["seeded_from"] == "predecessor" else first


def _kept(agent: Json, title: str) -> list[RenderableType]:
    def mark(item: Json) -> str:
        return " (imported)" if item["imported"] else ""

    memories = [each for held in agent["memories"].values() for each in reversed(held)]
    memories.sort(key=lambda each: -each["salience"])
    rows = [
        *(("value", each["priority"], each["label"] + mark(each)) for each in agent["canonical_state"]["values"]),
        *(("goal", each["priority"], f"{each['description']} ({each['status']})") for each in agent["goals"]),
        *(("memory", each["salience"], each["summary"] + mark(each)) for each in memories[:_LISTED]),
    ]
    lines = [(kind, f"{weight:.2f}", text) for kind, weight, text in rows]
    lines += [("note", "", note) for note in agent.get("private_notes", ())]
    if len(memories) > _LISTED:
        lines.append(("", "", f"and {len(memories) - _LISTED} more memories, which --json lists"))
    if not lines:
        return []
    return ["", Text(title, "bold"), Padding(table(("Kind", ">Weight", "Text"), lines), (0, 0, 0, 2), expand=False)]
