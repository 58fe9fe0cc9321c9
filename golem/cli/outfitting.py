"""Before a lineage is founded on a chain: the owner's password, their typed confirmation, and the set-up."""

import getpass
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path

from golem.assembly.planning import Plan
from golem.cli import output
from golem.control import devnet
from golem.control.births.plan_words import plan_facts, set_up_facts
from golem.control.chain.outfitting import Keystore, outfitter_for
from golem.control.settings import Settings
from golem.core.chain.terms import ChainTerms
from golem.core.errors import BadInput, GolemError
from golem.core.money import dollars, to_usd
from golem.store.database import Database
from golem.venues.chain.transactions.fees import in_eth


def outfit(settings: Settings, database: Database, confirm: str | None, plan: Plan) -> None:
    charter, terms = plan.charter, plan.charter.chain
    assert terms is not None
    keystore = partial(keystore_for, settings, terms, plan.keystore)
    outfitter = outfitter_for(settings, database, charter, keystore, plan.gas_eth)
    outfitter = replace(outfitter, lowest_price=min((candle.low for candle in plan.candles), default=None))
    if terms.network.real_money:
        rows = [*plan_facts(charter), *set_up_facts(charter, in_eth(outfitter.gas_wei), bool(outfitter.owners_key))]
        with redirect_stdout(sys.stderr):
            output.show(output.facts(rows))
        stake = f"{dollars(to_usd(charter.capital_micros))} of REAL MONEY on {terms.network.name}"
        output.note(f"\nThis puts {stake} in the hands of a program, and all of it can be lost.")
        _confirm(f"{charter.name} on {terms.network.name}", confirm)
    try:
        outfitter.outfit(output.note)
    except (GolemError, KeyboardInterrupt):
        output.note(
            f"The set-up of {charter.name} is not finished. The same command goes on from here, and pays nothing "
            f"twice. golem recover {charter.name} sends back what has been paid."
        )
        raise


def keystore_for(settings: Settings, terms: ChainTerms, path: Path | None) -> Keystore | None:
    running = devnet.running(settings) if terms.network.genesis else None
    if running and running.owner == terms.owner:
        return Keystore(running.keystore, running.password)
    if path is None:
        return None
    if settings.owner_password:
        return Keystore(path, settings.owner_password.get_secret_value())
    if not (sys.stdin and sys.stdin.isatty()):
        raise BadInput(f"There is no terminal to ask for the password of {path.name} on. Set GOLEM_OWNER_PASSWORD.")
    return Keystore(path, getpass.getpass(f"Password of {path.name}: "))


def _confirm(phrase: str, typed: str | None) -> None:
    if typed is None:
        print(f'Type "{phrase}" to go on: ', end="", file=sys.stderr, flush=True)
        if not (typed := sys.stdin.readline() if sys.stdin else ""):
            output.note("")
            raise BadInput(
                f'Nothing was typed, so nothing was signed, sent or started. A script gives --confirm "{phrase}".'
            )
    if typed.strip().strip("\"'") != phrase:
        raise BadInput(f'That is not "{phrase}". Nothing was signed, sent or started.')
