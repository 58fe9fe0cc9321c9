"""Handing a command over, waiting for its answer, and saying what became of it."""

import sys
import time
from dataclasses import dataclass
from typing import Final

import typer

from golem.cli import output
from golem.cli.partings import teller, whereabouts
from golem.cli.screens.status import holdings
from golem.control import inspection
from golem.control.chain import setups
from golem.control.chain.access import is_gone
from golem.control.commanding import commands
from golem.control.commanding.commands import Receipt
from golem.control.home import open_database
from golem.control.settings import Settings, load_settings
from golem.core.chain.terms import Custody
from golem.core.death.record import IN_WORDS, Leftover
from golem.core.errors import BadInput
from golem.core.money import dollars
from golem.core.payloads import CommandKind
from golem.store.database import Database

ANSWER_WAIT_S: Final = 15
DEATH_WAIT_S: Final = 60
NOT_DONE_YET: Final = 3
CHAIN_DEATH_WAIT_S: Final = 10 * 60  # each of its last transactions waits for its confirmations
TELL_EVERY_S: Final = 0.5


@dataclass(frozen=True, slots=True)
class Ending:
    name: str
    golem_id: str
    lifecycle: str
    cause: str | None
    flat: bool
    cash_usdc: float | None  # None if its records cannot be read
    still_held: list[Leftover]
    message: str


def give(name: str, kind: str, argument: str, as_json: bool) -> None:
    settings = load_settings()
    database = open_database(settings)
    if kind == CommandKind.DEPOSIT and (lineage := inspection.status(database, name).lineage).charter.chain:
        from golem.cli.depositing import check_deposit  # web3 is slow to import

        check_deposit(settings, database, lineage, argument)
    report_answer(settings, database, commands.post(database, name, CommandKind(kind), argument), as_json)


def report_answer(settings: Settings, database: Database, posted: Receipt, as_json: bool) -> None:
    (receipt,) = commands.announce(settings, database, [posted])
    answer = commands.answer_to(database, receipt, 0 if receipt.obstacle else ANSWER_WAIT_S)
    if answer and not answer.accepted:
        raise BadInput(answer.text)
    obstacle = receipt.obstacle or "The Golem has not answered yet."
    text = answer.text if answer else f"{obstacle} The command is recorded, and applies when {receipt.name} next runs."
    if as_json:
        output.show_json(
            {"request_id": receipt.request_id, "status": "accepted" if answer else "queued", "message": text}
        )
    else:
        output.say(text)


def end(name: str | None, kind: str, reason: str, as_json: bool) -> None:
    """With no name, every living lineage. All are marked before any is waited for."""
    settings = load_settings()
    database = open_database(settings)
    names = inspection.living_names(database) if name is None else [name]
    posted = [commands.post(database, each, CommandKind(kind), reason) for each in names]
    on_chain = [each.name for each in posted if _is_on_chain(database, each.name)]
    deadline = time.monotonic() + (CHAIN_DEATH_WAIT_S if on_chain else DEATH_WAIT_S)
    tellers = {each: teller(database, each) for each in on_chain}
    endings = []
    for receipt in commands.announce(settings, database, posted):
        if (tell := tellers.get(receipt.name)) and not receipt.obstacle:
            while not commands.has_ended(database, receipt.name, TELL_EVERY_S) and time.monotonic() < deadline:
                tell()
            tell()
        endings.append(_await_death(settings, database, receipt, deadline))
    _report_endings(endings, as_json, as_list=name is None)


def recover(name: str, as_json: bool) -> None:
    from golem.control.commanding import recovery

    settings = load_settings()
    database = open_database(settings)
    if (set_up := setups.unfinished(database, name)) and (set_up.is_open or not inspection.find(database, name)):
        _refund(settings, database, set_up, as_json)
        return
    lineage = inspection.status(database, name).lineage
    if (terms := lineage.charter.chain) and not is_gone(settings, terms.network):
        from golem.control.chain.readiness import answering_node, signing_access

        answering_node(signing_access(settings, database, lineage.name, terms.network), terms.network)
    recovery.recover(settings, database, lineage.name, teller(database, lineage.name))
    ending = _await_death(settings, database, Receipt(lineage.name, lineage.newest_id, ""), 0)
    _report_endings([ending], as_json, as_list=False)


def _refund(settings: Settings, database: Database, set_up: setups.SetUp, as_json: bool) -> None:
    from golem.control.chain.refunding import refund

    sent, custody = refund(settings, database, set_up), set_up.terms.custody
    said = {
        Custody.EMBEDDED: f"Its wallet's {dollars(sent.cash_usdc)} and its spare gas are with {sent.owner}.",
        Custody.DELEGATION: f"Its spare gas is with {sent.owner}. golem revoke {sent.name} ends any delegation to it.",
        Custody.LOCAL_KEY: "Nothing had left your account.",
    }
    message = f"{sent.name} was never founded. {said[custody]}"
    if as_json:
        output.show_json(Ending(sent.name, "", "unfounded", None, True, sent.cash_usdc, [], message))
    else:
        output.say(message)


def _report_endings(endings: list[Ending], as_json: bool, as_list: bool) -> None:
    if as_json:
        output.show_json(endings if as_list else endings[0])
    else:
        output.say("\n".join(ending.message for ending in endings) or "No Golem is alive.")
    if any(left.requires_manual_close for ending in endings for left in ending.still_held):
        raise typer.Exit(1)
    if any(ending.lifecycle != "dead" for ending in endings):
        raise typer.Exit(NOT_DONE_YET)


def confirm_destruction(name: str, typed: str | None, keep_positions: bool) -> None:
    database = open_database(load_settings())
    lineage = inspection.status(database, name).lineage.name
    held = holdings(inspection.status(database, lineage).snapshot)
    fate = "leaves you " + held + ", unsold" if keep_positions else f"sells {held}"
    output.note(
        f"This ends {lineage} for good{f', and {fate}' if held else '. It holds only cash'}. Its records are kept."
    )
    if typed is None:
        print(f"Type {name} to confirm: ", end="", file=sys.stderr, flush=True)
        typed = sys.stdin.readline()
    if typed.strip() not in (name, lineage):
        raise BadInput(f"That is not {name}. Nothing was done.")


def _is_on_chain(database: Database, name: str) -> bool:
    try:
        return inspection.status(database, name).lineage.charter.chain is not None
    except inspection.DAMAGE:  # its ending says so, and the other kills must still be announced
        return False


def _await_death(settings: Settings, database: Database, receipt: Receipt, deadline: float) -> Ending:
    commands.has_ended(database, receipt.name, 0 if receipt.obstacle else deadline - time.monotonic())
    try:
        status = inspection.status(database, receipt.name)
    except inspection.DAMAGE as damage:
        message = f"The kill is recorded: {receipt.golem_id} can buy nothing more, but MAY STILL HOLD positions."
        message += f" {inspection.damage_text(receipt.name, damage)}"
        return Ending(receipt.name, receipt.golem_id, "unreadable", None, False, None, [], message)
    snapshot, death = status.snapshot, status.golem.state.death
    golem_id, cash, held = snapshot.identity.golem_id, snapshot.performance.cash_usdc, holdings(snapshot)
    leftovers = death.settlement.leftovers if death and status.lineage.ended else []
    if death and status.lineage.ended:
        flat = all(left.what == "dust" for left in leftovers)
        never_began = status.lineage.charter.chain and not cash and not status.golem.state.heartbeat.tick
        money = ", and never traded" if never_began else f"{' and flat' if flat else ''}, with {dollars(cash)} in cash"
        message = f"{golem_id} is dead{money}: {IN_WORDS[death.cause]}."
        for left in leftovers:
            loud = (
                "NOT RETURNED"
                if left.what == "wallet"
                else "NOT CLOSED"
                if left.requires_manual_close
                else "Still held"
            )
            message += f"\n{loud}: {left.size} {left.asset} ({dollars(left.value_usd)}): {left.why}."
        if terms := status.lineage.charter.chain:
            message += whereabouts(settings, receipt.name, terms, death)
    else:
        flat = not held and not snapshot.performance.open_orders
        obstacle = receipt.obstacle or " ".join(snapshot.performance.warnings) or "It has not finished yet."
        message = (
            f"{obstacle} The kill is recorded: {golem_id} can buy nothing more, and finishes dying by itself"
            f"{' once golem up is running' if receipt.obstacle else ''}.{f' It STILL HOLDS {held}.' if held else ''}"
        )
        if receipt.obstacle and status.lineage.charter.chain:
            message += f" To do that now, run: golem recover {receipt.name}"
    return Ending(receipt.name, golem_id, snapshot.lifecycle, snapshot.death.cause, flat, cash, leftovers, message)
