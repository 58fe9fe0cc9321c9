"""Giving a command for a caller that cannot wait: a web page, a script or a chat."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from sqlalchemy import Connection

from golem.assembly.plans.strategy_plan import Candidate
from golem.control.commanding import commands, doorbell
from golem.control.commanding.commands import Receipt
from golem.control.commanding.naming import identify
from golem.control.inspection import locate
from golem.control.settings import Settings
from golem.control.stack.outlook import outlook_of
from golem.core import bounds
from golem.core.errors import BadInput
from golem.core.payloads import CommandKind, Stage
from golem.core.steering import parse_parameters
from golem.core.trading.declarations import Value
from golem.store import inbox, lineages
from golem.store.database import Database
from golem.store.lineages import Heading, Lineage
from golem.strategies.templates import TEMPLATES

PATIENCE_S: Final = 1.0


class Dead(BadInput):
    """The lineage has ended, or the Golem that was named has a successor."""


class Dying(BadInput):
    """Only a kill or a destroy is heard now."""


class WrongState(BadInput):
    """The command makes no sense as things stand, or the Golem has refused it."""


@dataclass(frozen=True, slots=True)
class Given:
    request_id: str
    status: str  # "queued" until the Golem answers, and then "accepted" or "refused"
    kind: str
    golem_id: str
    message: str


def give(
    settings: Settings,
    database: Database,
    name: str,
    kind: CommandKind,
    argument: str = "",
    request_id: str | None = None,
) -> Given:
    """Never "refused": that is raised. A request id that has been seen gets its first command's answer."""
    with database.read() as connection:
        named = identify(connection, name)
        lineage = named.lineage
        if not (request_id and inbox.kind_of(connection, lineage.name, request_id)):
            _check_state(connection, lineage, named.golem_id, kind, by_id=name != lineage.name)
            receipt = None
        else:
            receipt = Receipt(lineage.name, lineage.newest_id, request_id)
    if len(argument) > bounds.COMMAND_CHARS:
        raise BadInput(f"The command is over the limit of {bounds.COMMAND_CHARS:,} characters.")
    receipt = receipt or commands.post(database, name, kind, argument, request_id)
    if commands.answer_to(database, receipt) is None and (outlook := outlook_of(settings)).has_temporal:
        doorbell.ring(settings, receipt.golem_id, receipt.name)
        commands.answer_to(database, receipt, 0 if outlook.stack_down else PATIENCE_S)
    given = progress(settings, database, receipt.name, receipt.request_id)
    assert given is not None
    if given.kind != kind:  # or a kill under an old id would be "accepted", and do nothing
        raise WrongState(f"That request id was used for {given.kind}, so this was not done. Use a new one.")
    if given.status == "refused":
        raise (Dead if given.message == inbox.ENDED else WrongState)(given.message)
    return given


def progress(settings: Settings, database: Database, name: str, request_id: str) -> Given | None:
    with database.read() as connection:
        lineage = identify(connection, name).lineage
        if (kind := inbox.kind_of(connection, lineage.name, request_id)) is None:
            return None
        accepted, text = inbox.answer_row(connection, lineage.name, request_id) or (None, None)
    if accepted is not None:
        return Given(request_id, "accepted" if accepted else "refused", kind, lineage.newest_id, text or "")
    why = "No worker is running." if outlook_of(settings).stack_down else "The Golem has not answered yet."
    if CommandKind(kind).ends_lineage:
        sequel = f"It is recorded: {lineage.name} can buy nothing more, and dies when it next runs."
    else:
        sequel = f"The command is recorded, and applies when {lineage.name} next runs."
    return Given(request_id, "queued", kind, lineage.newest_id, f"{why} {sequel}")


def retune(
    settings: Settings, database: Database, name: str, values: Mapping[str, Value], request_id: str | None = None
) -> Given:
    """All of the values or none. The owner's own code never runs here, so only its Golem can say if they suit it."""
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        current = lineages.golem(connection, golem_id).state.estate.strategy.values
        repeated = request_id and inbox.kind_of(connection, lineage.name, request_id)
        settled = not (repeated or lineage.ended or inbox.waiting(connection, lineage.name))
    # A form sends back every value, and some of them can be set only at the founding.
    choice = lineage.charter.strategy
    asked = {
        key: value for key, value in values.items() if current.get(key) != value or _is_tunable(lineage, key, value)
    }
    changed = {key: value for key, value in asked.items() if not settled or current.get(key) != value}
    argument = json.dumps(changed or asked or dict(values), ensure_ascii=False)
    if settled and not choice.sources and (template := TEMPLATES.get(choice.name)):
        wanted = current | parse_parameters(argument, choice.parameters)
        Candidate(choice.name, template.kind, template, {}).rehearse(wanted, lineage.charter.market.candle_s)
    return give(settings, database, name, CommandKind.RETUNE, argument, request_id)


def _is_tunable(lineage: Lineage, name: str, value: Value) -> bool:
    try:
        parse_parameters(json.dumps({name: value}), lineage.charter.strategy.parameters)
    except BadInput:
        return False
    return True


def _check_state(connection: Connection, lineage: Heading, golem_id: str, kind: CommandKind, by_id: bool) -> None:
    if lineage.ended:
        raise Dead(f"{golem_id} is dead, and its lineage has ended.")
    if kind.ends_lineage:  # before the state is read: a kill must be recorded even if that is damaged
        return
    if golem_id != lineage.newest_id:
        raise Dead(f"{golem_id} is dead. Its lineage, {lineage.name}, has gone on to {lineage.newest_id}.")
    state = lineages.golem(connection, golem_id).state
    if lineage.killed or (state.death and not state.death.respawns):
        raise Dying(f"{golem_id} is dying, and no successor will follow.")
    if state.death and by_id:
        raise Dying(f"{golem_id} is dying. Give the command to {lineage.name}, and its successor will answer.")
    if state.death or inbox.waiting(connection, lineage.name):  # the state is about to change
        return
    if kind is CommandKind.RESUME and not state.estate.mandate.paused:
        raise WrongState(f"{golem_id} is not paused.")
    if kind is CommandKind.WAKE and state.stage is not Stage.DREAMING:
        raise WrongState(f"{golem_id} is not dreaming.")
    if kind is CommandKind.DREAM and state.stage is Stage.PAUSED:
        raise WrongState("A paused Golem does not dream. Resume it first.")
