"""Starting a lineage, or finding the one that the same command started before."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Final, TypeAlias

from sqlalchemy import Connection

from golem.assembly.planning import Plan, seeded_secret
from golem.assembly.plans.fingerprints import fingerprint
from golem.assembly.plans.live_plan import FOUNDING_TRIES, check_listed
from golem.control.chain import setups
from golem.control.commanding.reloading import reloaded_as
from golem.core import bounds
from golem.core.errors import BadInput
from golem.core.mind.genome import Genome
from golem.core.mind.seeding import first_born
from golem.core.state import golem_id_of
from golem.store import lineages, records
from golem.store.database import Database
from golem.store.lineages import Lineage, NameTaken

SYNTHETIC_PACE: Final = 5.0  # about ten minutes in all: time enough to try the other commands on it

Outfit: TypeAlias = Callable[[Plan], None]  # gives a lineage on a chain its key, money and gas


@dataclass(frozen=True, slots=True)
class Founding:
    lineage: Lineage
    is_new: bool


def check_pace(pace: float | None, is_replay: bool) -> None:
    if pace is not None and pace != 0 and not bounds.PACE_LOW <= pace <= bounds.PACE_HIGH:
        raise BadInput(
            f"--pace must be from {bounds.PACE_LOW} to {bounds.PACE_HIGH:,} ticks a second, or 0 for no limit."
        )
    if pace and not is_replay:
        raise BadInput("--pace applies to a replay. A live market keeps its own time.")


def found(
    database: Database,
    plan: Plan,
    pace: float,
    also: Callable[[Connection], None] | None = None,
    patient: bool = True,
    outfit: Outfit | None = None,
) -> Lineage:
    """`also` joins the commit. Unless `patient`, a live market's exchange is asked only once."""
    charter = plan.charter
    check_pace(pace, charter.market.is_replay)
    check_listed(charter.market, FOUNDING_TRIES if patient else 1)
    if charter.chain:
        _check_outfitted(database, plan, outfit)
        if not charter.market.is_replay:  # the owner may have taken their time
            charter = replace(charter, market=replace(charter.market, start_s=int(time.time())))
    elif (set_up := setups.unfinished(database, charter.name)) and set_up.is_open:
        raise BadInput(
            f"A set-up of {charter.name} on {set_up.charter.network} was never finished, and its key may hold money. "
            f"Send that back with golem recover {charter.name}, or choose another --name."
        )
    return record(database, replace(plan, charter=charter), pace, also)


def record(database: Database, plan: Plan, pace: float, also: Callable[[Connection], None] | None = None) -> Lineage:
    """The founding itself, which asks nobody."""
    charter = plan.charter
    founder, windows = first_born(charter, plan.root_secret, plan.genome)
    lineages.found(
        database, charter, fingerprint(charter), pace, founder, plan.candles, windows, plan.genome, also, plan.history
    )
    with database.read() as connection:
        lineage = lineages.find(connection, charter.name)
    assert lineage is not None
    return lineage


def _check_outfitted(database: Database, plan: Plan, outfit: Outfit | None) -> None:
    name = plan.charter.name
    if outfit is None:
        raise BadInput(f"To start {name} on a chain, give all of its flags to golem run or golem create.")
    with database.read() as connection:
        if lineages.find(connection, name):
            raise NameTaken(f"There is already a lineage named {name}. Choose another name.")
    outfit(plan)


def found_or_find(database: Database, plan: Plan, pace: float, fresh: bool, outfit: Outfit | None = None) -> Founding:
    """A fresh start takes the next free name (alice-2, alice-3), so that no record is ever overwritten."""
    newest = None
    with database.read() as connection:
        for number in count(1):
            name = plan.charter.name if number == 1 else f"{plan.charter.name}-{number}"
            if (taken := lineages.find(connection, name)) is None:
                break
            if plan.describes(taken.fingerprint):
                newest = taken
    if (newest is None or newest.ended) and (reloaded := reloaded_as(database, plan)):
        newest = newest if newest and reloaded.ended else reloaded
    if newest and not (fresh and newest.ended):
        return Founding(newest, is_new=False)
    if name != plan.charter.name and not fresh:
        raise BadInput(
            f"{plan.charter.name} was founded with other settings, data or code. Give --name alone to resume it as "
            "it is, use golem reload to change only its code, or add --fresh to start these under a new name."
        )
    try:
        return Founding(found(database, plan.renamed(name), pace, outfit=outfit), is_new=True)
    except NameTaken:  # the same command, run twice at once
        return found_or_find(database, plan, pace, fresh=False, outfit=outfit)


def again(database: Database, lineage: Lineage, pace: float | None, outfit: Outfit | None = None) -> Founding:
    """A fresh start on a stored lineage's own charter and candles."""
    charter, sha256 = lineage.charter, lineage.charter.market.candles_sha256
    if sha256 is None:
        raise BadInput(f"{lineage.name} ran on a live market. To start anew, give its flags again with --fresh.")
    with database.read() as connection:
        seed = records.document(connection, golem_id_of(lineage.name, 0), "seed", Genome)
    candles = lineages.pinned_candles(database, sha256)
    history = lineages.pinned_history(database, charter.market.history)
    plan = Plan(charter, candles, seeded_secret(charter.seed), named=True, genome=seed, history=history)
    return found_or_find(database, plan, lineage.pace if pace is None else pace, fresh=True, outfit=outfit)


def set_pace(database: Database, lineage: Lineage, pace: float) -> None:
    check_pace(pace, lineage.charter.market.is_replay)
    with database.write() as connection:
        lineages.set_pace(connection, lineage.name, pace)
