"""Starting a lineage from a template or a prompt."""

from dataclasses import dataclass
from typing import Any

from pydantic import ConfigDict, Field, StrictFloat

from golem.assembly.manifest import Manifest
from golem.control.births import commissioning
from golem.control.births.catalogue import Catalogue, catalogue
from golem.control.births.plan_words import plan_facts
from golem.control.stack.outlook import outlook_of
from golem.core.visibility import Owner
from golem.server.access import Access
from golem.server.owner.commanding import Order
from golem.server.owner.refusals import coded
from golem.server.routing import Routes
from golem.server.site import AtSite

ROUTES = Routes("/api/v1", Access.COMMAND, "Creating")
READS = Routes("/api/v1", Access.READ, "Creating")


def _with_manifest_fields(schema: dict[str, Any]) -> None:
    offered = Manifest.model_json_schema()["properties"]
    dates = {name: {"type": "string", "examples": ["2024-01-31"]} for name in ("from", "to")}
    schema["properties"] |= {name: offered[name] for name in commissioning.FIELDS} | dates
    schema["properties"] |= {name: {"type": "string", "const": "paper"} for name in ("venue", "network")}
    schema["additionalProperties"] = False


class Wish(Order):
    """The fields of a manifest that name no file, and these."""

    # The manifest checks its own fields, so that a mistake is explained as it is on the command line.
    model_config = ConfigDict(extra="allow", json_schema_extra=_with_manifest_fields)

    pace: StrictFloat | None = Field(None, description="A replay's ticks a second. 0 is as fast as it can.")
    fingerprint: str | None = Field(None, max_length=64, description="A preview's. Any other plan is then refused.")

    def manifest_fields(self) -> dict[str, Any]:
        return {name: value for name, value in (self.model_extra or {}).items() if value is not None}


@dataclass(frozen=True, slots=True)
class Fact:
    label: str
    text: str


@dataclass(frozen=True, slots=True)
class Preview:
    name: str
    fingerprint: str
    words: list[str]
    cautions: list[str]
    facts: list[Fact]
    drafted_by: str | None  # a language model, which may have misread the prompt
    pace: float
    manifest: str


@dataclass(frozen=True, slots=True)
class Created:
    name: str
    golem_id: str
    created: bool  # False for a request that was repeated
    status: str
    message: str
    workflow_url: str | None


@READS.get("/templates")
def templates() -> Owner[Catalogue]:
    """The templates with their parameters, and the markets that need no file."""
    return catalogue()


@ROUTES.route("POST", "/golems/preview")
def preview(site: AtSite, wish: Wish) -> Owner[Preview]:
    """The plan in words, for the owner to confirm. It starts nothing."""
    with coded():
        found = commissioning.preview(site.settings, site.database, wish.manifest_fields(), wish.pace)
    proposal, charter = found.proposal, found.plan.charter
    facts = [Fact(*each) for each in plan_facts(charter)]
    return Preview(
        charter.name,
        found.fingerprint,
        proposal.words,
        proposal.cautions,
        facts,
        proposal.model,
        found.pace,
        proposal.toml,
    )


@ROUTES.route("POST", "/golems", 201)
def create(site: AtSite, wish: Wish) -> Owner[Created]:
    """Found a lineage. With no worker running, it is recorded and waits for one."""
    with coded():
        founding = commissioning.create(
            site.settings, site.database, wish.manifest_fields(), wish.pace, wish.request_id, wish.fingerprint
        )
    lineage, outlook = founding.lineage, outlook_of(site.settings)
    waits = outlook.stack_down and not lineage.ended
    message = f"Created {lineage.name}." if founding.is_new else f"{lineage.name} was created already."
    return Created(
        lineage.name,
        lineage.newest_id,
        founding.is_new,
        "queued" if waits else "accepted",
        message + " No worker is running, so it waits for golem up." * waits,
        outlook.workflow_url(lineage.newest_id),
    )
