"""Phages: each bets for and against one forecast, on candles that close after it is spawned.

Only a forecast has trials often enough. A rule about trades has one in 48 candles at best, so its phage could only
ever be inconclusive.
"""

from itertools import accumulate
from math import isnan
from typing import Final

from golem.core import bounds
from golem.core.calendar import DAY_S
from golem.core.events.offspring import PhageReported, PhageSpawned
from golem.core.life import Life
from golem.core.mind.entries import CONFIDENCE_CEILING, CONFIDENCE_FLOOR, Entry
from golem.core.mind.features import OUTCOMES
from golem.core.mind.rules import Rule
from golem.core.mind.tape import DEFAULT_SAID_TRUE, DOMAIN_COLUMNS, Tape
from golem.core.money import to_usd
from golem.core.offspring import purse
from golem.core.offspring.state import Finding, Phage

ODDS: Final = 9
LEAST_TRIALS: Final = 12  # twice the fewest that can give a verdict
LOOK_EVERY_TICKS: Final = 50
_STAKE: Final = 0.5


def finding_of(wins: int, losses: int) -> Finding | None:
    """Two bettors take opposite sides. One whose side is no better than a coin gets ninefold at most 1 time in 9."""
    if (1 + _STAKE) ** wins * (1 - _STAKE) ** losses >= ODDS:
        return Finding.CONFIRMED
    return Finding.FALSIFIED if (1 + _STAKE) ** losses * (1 - _STAKE) ** wins >= ODDS else None


def moved(confidence: float, finding: Finding) -> float:
    odds = confidence / (1 - confidence) * (ODDS if finding is Finding.CONFIRMED else 1 / ODDS)
    return max(min(confidence, CONFIDENCE_FLOOR), min(CONFIDENCE_CEILING, odds / (1 + odds)))


def trial_at(tape: Tape, rule: Rule, row: int) -> bool | None:
    """Whether the forecast was right on this candle, if it differed there from the default."""
    domain, read = rule.effect.domain or "", row - 1 - (rule.effect.lag or 0)
    if read < tape.first or isnan(column := tape.value(row, DOMAIN_COLUMNS[domain])):
        return None
    says, (default, outcome) = rule.effect.outcome == OUTCOMES[domain][1], divmod(column, DEFAULT_SAID_TRUE)
    return says == outcome if says != default and rule.fires(tape.features(read)) else None


def spawn(life: Life) -> None:
    state, terms, tape = life.state, life.charter.offspring, life.windows.tape
    brood, now_s = state.brood, state.estate.now_s
    recent = [phage for phage in brood.phages if phage.born_s > now_s - DAY_S]
    if len(recent) >= terms.phages_a_day or not purse.may_spawn(life, terms.phage_micros):
        return
    if entry := _worth_testing(life, {phage.entry_id for phage in brood.phages}):
        purse.grant(life, purse.PHAGES, terms.phage_micros)
        number, tick = state.mind.number("phages"), state.heartbeat.tick
        phage = Phage(number, entry.id, entry.content, now_s, tick, tape.rows, terms.phage_micros)
        brood.phages, brood.testing = [*brood.phages[1 - bounds.OFFSPRING_KEPT :], phage], True
        life.emit(PhageSpawned(number, entry.id, entry.content, to_usd(terms.phage_micros)))


def _worth_testing(life: Life, tested: set[str]) -> Entry | None:
    """The busiest candidate on which a phage just ended would have reached a verdict. Those candles are no evidence."""
    tape, best, most = life.windows.tape, None, LEAST_TRIALS - 1
    span = life.charter.offspring.phage_ticks * life.state.heartbeat.interval_s // life.charter.market.candle_s
    rows = range(max(tape.first, tape.rows - span), tape.rows)
    grimoire = life.windows.grimoire
    for forecast in grimoire.forecasts:
        entry = forecast.entry
        if entry.rule and entry.status.is_candidate and entry.id not in tested and not grimoire.is_borrowed(entry):
            trials = [right for row in rows if (right := trial_at(tape, entry.rule, row)) is not None]
            if len(trials) > most and any(finding_of(wins, n - wins) for n, wins in enumerate(accumulate(trials), 1)):
                best, most = entry, len(trials)
    return best


def watch(life: Life) -> None:
    tape, heart = life.windows.tape, life.state.heartbeat
    for phage in life.state.brood.phages:
        if phage.finding:
            continue
        entry, finding = life.windows.grimoire.find(phage.entry_id), None
        phage.row = max(phage.row, tape.first)
        while entry and entry.rule and phage.row < tape.rows and not finding:
            if (right := trial_at(tape, entry.rule, phage.row)) is not None:
                phage.wins, phage.losses = phage.wins + right, phage.losses + (not right)
                finding = finding_of(phage.wins, phage.losses)
            phage.row += 1
        if entry and finding:
            _believe(life, phage, entry, finding)
        if finding or not entry or heart.tick - phage.born_tick >= life.charter.offspring.phage_ticks:
            end(life, phage, finding or Finding.INCONCLUSIVE)


def _believe(life: Life, phage: Phage, entry: Entry, finding: Finding) -> None:
    """A rule that has been promoted meanwhile is left alone: its confidence says how long it may act."""
    if entry.status.is_candidate:
        phage.confidence = entry.confidence, moved(entry.confidence, finding)
        entry.confidence = phage.confidence[1]
        entry.vouched = entry.vouched or finding is Finding.CONFIRMED
        life.windows.grimoire.entries.put(entry)


def end(life: Life, phage: Phage, finding: Finding) -> None:
    brood, ticks = life.state.brood, life.charter.offspring.phage_ticks
    unused = max(0, ticks - (life.state.heartbeat.tick - phage.born_tick))
    leftover = phage.cost_micros * unused // ticks
    purse.take_back(life, purse.PHAGES, leftover)
    phage.cost_micros, phage.finding = phage.cost_micros - leftover, finding
    brood.findings[finding] = brood.findings.get(finding, 0) + 1
    brood.testing = any(each.finding is None for each in brood.phages)
    life.emit(PhageReported(phage.number, phage.entry_id, finding, phage.wins, phage.losses, to_usd(phage.cost_micros)))
