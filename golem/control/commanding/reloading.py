"""Trying new code for a living lineage, and only then asking its Golem to run it."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from golem.assembly.manifest import validate
from golem.assembly.planning import Plan
from golem.assembly.plans.fingerprints import fingerprint
from golem.assembly.plans.history_plan import require_paper_data
from golem.assembly.plans.strategy_plan import Candidate, find_strategy
from golem.control.commanding import rehearsal
from golem.control.commanding.commands import Receipt
from golem.control.inspection import locate
from golem.core.calendar import timeframe_text
from golem.core.candles import Candle
from golem.core.chain.terms import Custody
from golem.core.charter import Charter, StrategyChoice
from golem.core.errors import BadInput
from golem.core.reloading import check_stop, owners_values, revised, still_valid
from golem.core.state import Estate
from golem.core.trading.cage.limits import Limits
from golem.store import inbox, lineages, revisions
from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.lineages import Lineage
from golem.strategies.loading import load_strategy


def post(database: Database, name: str, file: Path | None = None) -> Receipt:
    """Raises BadInput, having stored nothing, unless the code loads, fits the lineage and survives a rehearsal."""
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        estate = lineages.golem(connection, lineage.newest_id).state.estate
        latest = [lineage.charter.strategy, *revisions.waiting(connection, lineage.name)][-1]
    if lineage.ended or lineage.killed:
        raise BadInput(f"{inbox.ENDED} To run new code, start another with golem run --strategy FILE.py.")
    if golem_id != lineage.newest_id:
        raise BadInput(f"{golem_id} is dead. Its lineage, {lineage.name}, has gone on to {lineage.newest_id}.")
    path, charter = file or _remembered(lineage.name, latest), lineage.charter
    sha256 = charter.market.candles_sha256
    candles = lineages.pinned_candles(database, sha256) if sha256 else []
    choice = _rehearsed(charter, estate, path, candles)
    request_id = str(uuid.uuid4())
    return Receipt(lineage.name, revisions.post(database, charter, choice, request_id), request_id)


def reloaded_as(database: Database, plan: Plan) -> Lineage | None:
    """The lineage that these same flags founded, before the strategy's file was edited and reloaded."""
    wanted = plan.charter
    if (sha256 := wanted.strategy.sha256) is None:
        return None
    with database.read() as connection:
        for lineage in reversed(lineages.every(connection)):
            if not (_could_be_called(lineage, plan) and revisions.find(connection, lineage.name, sha256)):
                continue
            charter = lineage.charter
            for choice in revisions.waiting(connection, lineage.name):
                charter = revised(charter, choice)
            if any(_same_flags(charter, each) for each in plan.readings(wanted)):
                return lineage
    return None


def _could_be_called(lineage: Lineage, plan: Plan) -> bool:
    if plan.named:
        stem, _, number = lineage.name.rpartition("-")
        return plan.charter.name in (lineage.name, stem if number.isdigit() else None)
    # Once it has ended, its result is partly the old code's, and must not pass for that of the new.
    return not lineage.ended and f"-{lineage.fingerprint[:6]}" in lineage.name


def _same_flags(stored: Charter, wanted: Charter) -> bool:
    """Unless a flag set it, the cage's stop came from the code, and so may differ with it."""
    choice = wanted.strategy
    if choice.sha256 != stored.strategy.sha256:
        return False
    candidate = Candidate(choice.name, load_strategy(choice.sources), None, choice.sources)
    exits, _ = candidate.rehearse(choice.values, wanted.market.candle_s, choice.timeout_s)
    limits = wanted.limits
    if limits.stop_loss_pct == (exits.stop_loss or Limits().stop_loss_pct):
        limits = replace(limits, stop_loss_pct=stored.limits.stop_loss_pct)
    choice = replace(choice, history_candles=stored.strategy.history_candles)
    as_stored = decode(Charter, encode(replace(wanted, strategy=choice, limits=limits)))  # where a bound of 1 is 1.0
    return fingerprint(as_stored) == fingerprint(stored)


def _remembered(name: str, choice: StrategyChoice) -> Path:
    way_out = f"Name the file: golem reload {name} FILE.py"
    if not choice.sources:
        raise BadInput(f"{name} runs the template {choice.name}, which has no file to read again. {way_out}")
    if choice.path is None:
        raise BadInput(f"{name} does not record where {choice.name} was read from. {way_out}")
    if not Path(choice.path).is_file():
        raise BadInput(f"{name}'s code came from {choice.path}, which is no longer there. {way_out}")
    return Path(choice.path)


def _rehearsed(charter: Charter, estate: Estate, path: Path, candles: Sequence[Candle]) -> StrategyChoice:
    """The new code at its own defaults. The Golem lays the owner's values over them when it takes it on."""
    old, candle_s = charter.strategy, charter.market.candle_s
    candidate = find_strategy(validate({"strategy": path, "strategy_timeout_seconds": old.timeout_s}))
    if (wanted_s := candidate.timeframe_s or candle_s) != candle_s:
        raise BadInput(
            f"{path.name} wants {timeframe_text(wanted_s)} candles, but {charter.name} lives on "
            f"{timeframe_text(candle_s)} ones. A reload cannot change that: start another lineage for it."
        )
    choice = candidate.choose({}, old.timeout_s)
    if charter.chain is None:
        require_paper_data(choice, charter.market)
    elif charter.chain.custody is Custody.DELEGATION and (new := set(choice.uses) - set(old.uses)):
        raise BadInput(
            f"{path.name} uses {min(new)}, which {charter.name}'s delegation leaves out. Start another lineage."
        )
    kept = still_valid(owners_values(old, estate.strategy.values), choice)
    values = choice.values | kept
    try:
        exits, reach = candidate.rehearse(values, candle_s, old.timeout_s)
    except BadInput as refusal:
        yours = ", ".join(f"{name}={value}" for name, value in kept.items())
        raise BadInput(f"{refusal} It was tried with your values: {yours}." if kept else str(refusal)) from None
    check_stop(estate, exits)
    candidate.check_frames(values, candle_s, candles, old.timeout_s)
    choice = replace(choice, history_candles=reach)
    rehearsal.play(replace(charter, strategy=replace(choice, values=values)), candles)
    return choice
