"""A plan on the screen."""

from rich.console import Group, RenderableType

from golem.cli.output import facts, link
from golem.control.births.plan_words import MORTALITY_IN_WORDS, costs_text, limits_text, plan_facts, strategy_text
from golem.core.charter import Charter

__all__ = ["MORTALITY_IN_WORDS", "costs_text", "limits_text", "plan_screen", "strategy_text"]


def plan_screen(charter: Charter, workflow_url: str | None = None, dashboard: str | None = None) -> RenderableType:
    # Outside the grid and uncropped, so that the terminal wraps the link and it stays whole.
    links = {"Dashboard  ": dashboard, "Temporal   ": workflow_url}
    return Group(facts(plan_facts(charter)), *(link(label, url) for label, url in links.items() if url))
