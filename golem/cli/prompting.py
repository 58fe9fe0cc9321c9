"""--prompt: show the owner the draft, and go on only as they say."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import typer

from golem.assembly.planning import Plan
from golem.cli import output, reporting
from golem.cli.flags import LifeFlags
from golem.core.charter import Charter
from golem.core.errors import BadInput

if TYPE_CHECKING:
    from golem.assembly.prompt.proposal import Proposal
    from golem.control.births.founding import Outfit
    from golem.control.settings import Settings
    from golem.store.database import Database


def confirmed_plan(flags: LifeFlags, yes: bool, stores: bool = True) -> Plan:
    with redirect_stdout(sys.stderr):  # a strategy may print
        if (proposal := _proposal(flags)) is None:
            return flags.plan(on_chain=stores)
    output.note(_draft_text(proposal))
    if yes:
        return proposal.plan
    if sys.stdin and sys.stdin.isatty():
        _ask(flags, proposal)
    elif stores or proposal.model:
        raise BadInput(
            "Nothing was started: the draft needs your confirmation, and there is no terminal to ask on. "
            "Add --yes, or save the manifest above and give it to --manifest."
        )
    return proposal.plan


def show_plan(flags: LifeFlags, as_json: bool, stored: Charter | None = None, on_chain: bool = False) -> None:
    if proposal := _proposal(flags):
        (output.note if as_json else output.say)(_draft_text(proposal))
    reporting.show_plan(flags, as_json, proposal.plan.charter if proposal else stored, on_chain)


def _proposal(flags: LifeFlags) -> "Proposal | None":
    if "prompt" not in (fields := flags.manifest_fields()):
        return None
    from golem.control.births.drafting import proposal_for

    return proposal_for(fields, flags.settings or ())


def _ask(flags: LifeFlags, proposal: "Proposal") -> None:
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() in ("y", "yes"):
        return
    if proposal.model:
        from golem.control.births.drafting import forget_draft

        forget_draft(flags.manifest_fields()["prompt"])
    output.note("Nothing was started.")
    raise typer.Exit(1)


def _draft_text(proposal: "Proposal") -> str:
    author = f"Drafted by the language model {proposal.model}, which may have misread you" if proposal.model else None
    lines = [f"{author or 'Your prompt, as Golem reads it'}:", *(f"  {each}" for each in proposal.words)]
    lines += [f"  Note: {each}" for each in proposal.cautions]
    return "\n".join([*lines, "", "# The same as a manifest. Save it, and give it to --manifest.", proposal.toml, ""])


def outfit_with(settings: "Settings", database: "Database", confirm: str | None) -> "Outfit":
    def outfit(plan: Plan) -> None:
        from golem.cli import outfitting  # web3 is slow to import

        outfitting.outfit(settings, database, confirm, plan)

    return outfit
