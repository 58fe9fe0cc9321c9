"""The owner's routes for chat bindings."""

from typing import Annotated, Literal

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from golem.control.chat import binding
from golem.control.chat.binding import Bound, Invitation, NoBot, Overview
from golem.core.errors import BadInput
from golem.core.visibility import Owner
from golem.server.access import Access
from golem.server.replies import Code, Refusal
from golem.server.routing import Routes
from golem.server.site import AtSite

reading = Routes("/api/v1", Access.READ, "Chat")
changing = Routes("/api/v1", Access.COMMAND, "Chat")
Platform = Literal["telegram", "discord"]


class WantedBinding(BaseModel):
    model_config = ConfigDict(extra="forbid")
    platform: Platform
    permissions: list[Literal["read", "control"]] = Field(default=["read"], max_length=2)


@reading.get("/bindings")
def list_bindings(site: AtSite) -> Owner[Overview]:
    """Who is bound, and how each channel is doing."""
    return binding.overview(site.settings, site.database, site.clock())


@changing.route("POST", "/bindings", status=201)
def make_binding_code(site: AtSite, wanted: WantedBinding) -> Owner[Invitation]:
    """A code for one user to send to the bot. It is shown once, and works once, within ten minutes."""
    try:
        return binding.invite(site.settings, site.database, wanted.platform, wanted.permissions, site.clock())
    except NoBot as missing:
        raise Refusal(Code.INVALID_STATE, str(missing)) from None


@changing.route("DELETE", "/bindings")
def remove_binding(site: AtSite, platform: Platform, user_id: Annotated[str, Query(max_length=30)]) -> Owner[Bound]:
    """End a user's access and alerts at once."""
    try:
        return binding.unbind(site.database, platform, user_id)
    except BadInput as unknown:
        raise Refusal(Code.NOT_FOUND, str(unknown)) from None
