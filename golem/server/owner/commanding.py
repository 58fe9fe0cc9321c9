"""The owner's commands. Each is in the database before it is answered, so none is lost with the stack down."""

from typing import Annotated, Final, Literal

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictFloat, StrictInt, StrictStr
from pydantic.json_schema import SkipJsonSchema

from golem.control.births import catalogue
from golem.control.births.catalogue import Tuning
from golem.control.commanding import giving
from golem.control.commanding.giving import Given
from golem.control.commanding.naming import Named
from golem.core import bounds
from golem.core.errors import BadInput
from golem.core.payloads import CommandKind
from golem.core.visibility import Owner
from golem.server.access import Access
from golem.server.choosing import Choice, Chosen, Singled
from golem.server.owner.refusals import coded
from golem.server.replies import Code, Refusal
from golem.server.routing import Routes
from golem.server.site import AtSite, Site

ROUTES = Routes("/api/v1", Access.COMMAND, "Commands")
READS = Routes("/api/v1", Access.READ, "Commands")
REQUEST_ID: Final = r"^[A-Za-z0-9][A-Za-z0-9._:-]{0,99}$"


class Order(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    request_id: str | None = Field(None, pattern=REQUEST_ID, description="Sent again, it does nothing more.")


class Kill(Order):
    model_config = ConfigDict(extra="ignore")  # a kill is not refused for saying too much

    golem_id: SkipJsonSchema[object] = None  # it belongs in the query, but to ignore it could end the wrong Golem


class Steer(Order):
    instruction: str = Field(min_length=1, max_length=bounds.COMMAND_CHARS, examples=["stop buying"])
    priority: Literal["normal", "urgent"] = "normal"


class Amount(Order):
    amount_usdc: Annotated[StrictFloat, Field(gt=0, le=bounds.AMOUNT_USD)] | Annotated[str, Field(max_length=40)]


class Destroy(Order):
    confirm: str = Field(max_length=200, description="The lineage's name, or the Golem's id.")
    reason: str = Field("", max_length=bounds.COMMAND_CHARS)
    keep_positions: StrictBool = False


class Verdict(Order):
    entry_id: str = Field(min_length=1, max_length=100)


class Retuning(Order):
    parameters: dict[str, StrictBool | StrictInt | StrictFloat | StrictStr] = Field(min_length=1, max_length=200)


@ROUTES.route("POST", "/steer", 202)
def steer(site: AtSite, chosen: Chosen, order: Steer) -> Owner[Given]:
    """Set a parameter or the risk, stop or resume buying, sell all, or leave a note. An urgent one starts a tick."""
    kind = CommandKind.URGENT_STEER if order.priority == "urgent" else CommandKind.STEER
    return _give(site, chosen, kind, order, order.instruction)


@ROUTES.route("POST", "/pause", 202)
def pause(site: AtSite, chosen: Chosen, order: Order | None = None) -> Owner[Given]:
    """Stop trading. Stops are still watched, and credit still burns."""
    return _give(site, chosen, CommandKind.PAUSE, order)


@ROUTES.route("POST", "/resume", 202)
def resume(site: AtSite, chosen: Chosen, order: Order | None = None) -> Owner[Given]:
    """Trade again after a pause."""
    return _give(site, chosen, CommandKind.RESUME, order)


@ROUTES.route("POST", "/dream", 202)
def dream(site: AtSite, chosen: Chosen, order: Order | None = None) -> Owner[Given]:
    """Have it dream now."""
    return _give(site, chosen, CommandKind.DREAM, order)


@ROUTES.route("POST", "/wake", 202)
def wake(site: AtSite, chosen: Chosen, order: Order | None = None) -> Owner[Given]:
    """Cut a dream short."""
    return _give(site, chosen, CommandKind.WAKE, order)


@ROUTES.route("POST", "/extend", 202)
def extend(site: AtSite, chosen: Chosen, order: Amount) -> Owner[Given]:
    """Add to the credit that it lives on."""
    return _give(site, chosen, CommandKind.TOP_UP, order, str(order.amount_usdc))


@ROUTES.route("POST", "/deposit", 202)
def deposit(site: AtSite, chosen: Chosen, order: Amount) -> Owner[Given]:
    """Add to the capital. It does not count as profit. Real money is added only at the terminal."""
    if (chain := chosen.lineage.charter.chain) and chain.network.real_money:
        name = chosen.lineage.name
        raise Refusal(
            Code.INVALID_REQUEST, f"{name} trades real money, which is not added over HTTP. Use golem deposit."
        )
    return _give(site, chosen, CommandKind.DEPOSIT, order, str(order.amount_usdc))


@ROUTES.route("POST", "/withdraw", 202)
def withdraw(site: AtSite, chosen: Chosen, order: Amount) -> Owner[Given]:
    """Take free cash out of the capital."""
    return _give(site, chosen, CommandKind.WITHDRAW, order, str(order.amount_usdc))


@ROUTES.route("POST", "/approve", 202)
def approve(site: AtSite, chosen: Chosen, order: Verdict) -> Owner[Given]:
    """Let a rule act, once it has proved itself."""
    return _give(site, chosen, CommandKind.APPROVE, order, order.entry_id)


@ROUTES.route("POST", "/disable", 202)
def disable(site: AtSite, chosen: Chosen, order: Verdict) -> Owner[Given]:
    """Stop a rule from acting. It is still tried on paper."""
    return _give(site, chosen, CommandKind.DISABLE, order, order.entry_id)


@ROUTES.route("POST", "/forget", 202)
def forget(site: AtSite, chosen: Chosen, order: Verdict) -> Owner[Given]:
    """Delete a rule or a note for good, in successors too."""
    return _give(site, chosen, CommandKind.FORGET, order, order.entry_id)


@ROUTES.route("POST", "/kill", 202)
def kill(site: AtSite, chosen: Singled, order: Kill | None = None) -> Owner[Given]:
    """Sell everything and end the lineage. It needs no body, and asks nothing."""
    if order and order.golem_id not in (None, chosen.lineage.name, chosen.golem_id):
        raise BadInput(f"The body's golem_id is not {chosen.lineage.name}. Name it in the query. Nothing was done.")
    return _give(site, chosen, CommandKind.KILL, order)


@ROUTES.route("POST", "/destroy", 202)
def destroy(site: AtSite, chosen: Singled, order: Destroy) -> Owner[Given]:
    """End the lineage with a full life review."""
    if order.confirm.strip() not in (chosen.lineage.name, chosen.golem_id):
        raise BadInput(f"confirm must be the name, {chosen.lineage.name}. Nothing was done.")
    kind = CommandKind.DESTROY_KEEPING_POSITIONS if order.keep_positions else CommandKind.DESTROY
    return _give(site, chosen, kind, order, order.reason)


@READS.get("/commands/{request_id}")
def answer(site: AtSite, chosen: Singled, request_id: Annotated[str, Path(pattern=REQUEST_ID)]) -> Owner[Given]:
    """What has become of a command, in the Golem's words."""
    if given := giving.progress(site.settings, site.database, chosen.name, request_id):
        return given
    raise Refusal(Code.NOT_FOUND, f"{chosen.lineage.name} has had no command with that request id.")


@READS.get("/strategy")
def strategy(site: AtSite, chosen: Chosen) -> Owner[Tuning]:
    """The strategy's parameters, with their values and ranges."""
    return catalogue.tuning(site.database, chosen.golem_id)


@ROUTES.route("PUT", "/strategy", 202)
def retune(site: AtSite, chosen: Chosen, order: Retuning) -> Owner[Given]:
    """Change some parameters from the next tick on: all of them, or if one is wrong, none."""
    with coded():
        return giving.retune(site.settings, site.database, chosen.name, order.parameters, order.request_id)


def _give(site: Site, chosen: Choice | Named, kind: CommandKind, order: Order | None, argument: str = "") -> Given:
    with coded():
        request_id = order.request_id if order else None
        return giving.give(site.settings, site.database, chosen.name, kind, argument, request_id)
