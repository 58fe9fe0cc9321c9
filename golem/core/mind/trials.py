"""Shadow trials: scoring every rule that changes trades, active or not, without trading.

Nothing runs while a trial is open. Its fork is saved, and played out once a typical trade would be over.
"""

from collections.abc import Callable, Mapping
from math import isnan, sqrt
from typing import Final, TypeAlias

from golem.core import bounds
from golem.core.errors import HistoryLoading, PortFailure
from golem.core.life import Life
from golem.core.mind import parameters
from golem.core.mind.climbing import settle_trial
from golem.core.mind.entries import Entry
from golem.core.mind.playout import Ending, Pair, Playout, Way
from golem.core.mind.records import Episode, Opening, Sample
from golem.core.mind.rules import LARGEST_FACTOR
from golem.core.mind.shadow import Terms, can_shadow, copy_of, is_flat, resized, room_micros
from golem.core.mind.tape import CLOSE, DEVIATION
from golem.core.money import MICROS

DEFAULT_HOLD: Final = 48
# The ladder forgives any loss beyond four scales, which flatters a rule that gains a little and rarely loses a lot, as
# a veto on a trend follower does. Calling the bet off sooner keeps it fair.
CUT_LOSS: Final = 3
_HOLD_MARGIN: Final = 2
_WILDEST: Final = 10  # spreads. One move out of a dead calm must not set the scale for hundreds of trials
_PRIOR_TRIALS: Final = 20
_GAINS_REMEMBERED: Final = 500
_PRIOR_GAINS: Final = 3  # the weight of the first guess at a trade's spread: that it is held for all of hold_ticks
_STRETCH_EXPOSURE: Final = 0.5  # two settings of one strategy disagree for part of a stretch only
_AS_ASKED, _NOT_AT_ALL = Way(), Way(abstains=True)
_Bet: TypeAlias = tuple[Entry, Pair, float]  # with the rule and without, and the dollars between them
_Probes: TypeAlias = dict[tuple[str, int | float] | None, Pair]  # for the miner; None is the entry itself


def hold_of(life: Life) -> int:
    """A trial that ends before the trade would makes any veto look like a saving of fees."""
    estate, charter = life.state.estate, life.charter
    lots = (lot for position in estate.book.positions.values() for lot in position.lots if not lot.dust)
    open_s = estate.now_s - min((lot.time_s for lot in lots), default=estate.now_s)
    seen = max(open_s, _HOLD_MARGIN * life.state.mind.habits.held_s) / charter.market.candle_s
    return max(1, min(bounds.TRIAL_CANDLES, max(charter.strategy.hold_ticks or DEFAULT_HOLD, round(seen))))


def terms_of(life: Life) -> Terms:
    estate, charter = life.state.estate, life.charter
    return Terms(charter.market.asset, charter.terms, estate.cage.limits, estate.mandate.risk_scale)


def open_entry(life: Life, wanted_micros: int, episode: Episode, fresh: bool) -> None:
    """`fresh` is False where a signal that was not taken only repeats: its first trial covers it."""
    if fresh and (opening := _open(life)):
        opening.wanted_micros, opening.episode = wanted_micros, episode.number
        opening.declared, opening.verdict = life.ports.strategy.features(), life.state.mind.verdict


def open_stretch(life: Life) -> None:
    """Parameters change only between stretches, and only while flat, so that no exit is ever moved."""
    state, rows = life.state, life.windows.tape.rows
    mind, book = state.mind, state.estate.book
    if rows < mind.stretch_row or not is_flat(book) or state.estate.strategy.fault:
        return
    mind.stretch_row = rows + hold_of(life)
    entries, probes = parameters.firing(life, life.windows.tape.latest()), parameters.probes_due(life)
    if (entries or probes) and (opening := _open(life)):
        opening.probes = probes
    parameters.follow(life, [entry for entry in entries if entry.id in mind.acting])


def _open(life: Life) -> Opening | None:
    state, tape, shelf = life.state, life.windows.tape, life.windows.grimoire.openings
    mind, estate, row = state.mind, state.estate, tape.rows - 1
    if row < 0 or len(shelf) >= bounds.OPEN_TRIALS or estate.book.orders or estate.last_candle_s != tape.value(row, 0):
        return None
    if not can_shadow(estate.book, life.charter.strategy.uses):
        return None
    life.save_strategy()
    strategy, habits, deviation = estate.strategy, mind.habits, tape.value(row, DEVIATION)
    if strategy.fault or strategy.memory is None or isnan(deviation) or not deviation:
        return None
    hold = hold_of(life)
    squared = (habits.squared_gain * habits.gains + hold * _PRIOR_GAINS) / (habits.gains + _PRIOR_GAINS)
    opening = Opening(
        number=mind.number("openings"),
        row=row,
        hold=hold,
        memory=strategy.memory,
        values=strategy.in_force,
        owners_values=dict(strategy.values),
        exits=strategy.exits,
        book=copy_of(estate.book),
        acting=list(mind.acting),
        spread=deviation * sqrt(squared),
        entry_share=habits.entry_share,
    )
    shelf.put(opening)
    return opening


def settle_due(life: Life) -> None:
    tape, shelf = life.windows.tape, life.windows.grimoire.openings
    out_of_time = None
    while shelf.items and (opening := next(iter(shelf))).row + opening.hold < tape.rows:
        if (out_of_time := out_of_time or _deadline(life))():
            return
        shelf.remove(opening)
        if opening.row >= tape.first:
            try:
                _Trial(life, opening).settle(out_of_time)
            except (PortFailure, HistoryLoading) as failure:
                _note_lost(life, failure)


def _deadline(life: Life) -> Callable[[], bool]:
    """No stop is watched while trials are played out. A replay's clock stands still, so it is never hurried."""
    clock_s, now_s = life.ports.market.clock_s, life.state.estate.now_s
    until_s = clock_s(now_s) + bounds.TRIALS_A_TICK_S
    return lambda: clock_s(now_s) >= until_s


def _note_lost(life: Life, failure: Exception) -> None:
    mind = life.state.mind
    mind.lost_trials += 1
    if mind.lost_trials == 1:
        message = f"A shadow trial could not be played out, and is left out. Trading is not affected.\n{failure}"
        life.alert("shadow_trial", message, "info")


class _Trial:
    def __init__(self, life: Life, opening: Opening) -> None:
        self._life, self._opening, self._terms = life, opening, terms_of(life)
        tape, ladder = life.windows.tape, life.windows.grimoire.on_trial()
        self._close, self._deviation = tape.value(opening.row, CLOSE), tape.value(opening.row, DEVIATION)
        self._features = list(tape.features(opening.row))
        self._room = room_micros(opening.book, self._terms, self._close)
        self._sizing = [entry for entry in ladder if entry.rule and entry.rule.effect.kind.sizes_entries]
        rules = {entry.id: entry.rule for entry in self._sizing if entry.rule}
        self._acting = frozenset(rules.keys() & opening.acting)
        self._playout = Playout(opening, tape, self._terms, rules)

    def settle(self, out_of_time: Callable[[], bool]) -> None:
        life, opening = self._life, self._opening
        probes: _Probes
        if opening.wanted_micros:
            bets, probes = self._entry_bets(), {None: (_AS_ASKED, _NOT_AT_ALL)} if self._size(1.0) else {}
        else:
            bets, probes = self._stretch_bets()
        if not (pairs := [*(pair for _, pair, _ in bets), *probes.values()]):
            return
        time_s = int(life.windows.tape.value(opening.row, 0))
        scales = [self._scale(entry, exposure_usd) for entry, _, exposure_usd in bets]
        floors = {pair: -CUT_LOSS * scale for (_, pair, _), scale in zip(bets, scales, strict=True)}
        fork = life.ports.strategy.fork(opening.memory, opening.values, time_s)
        endings = self._playout.run(fork, pairs, floors, out_of_time)
        for (entry, pair, exposure_usd), scale in zip(bets, scales, strict=True):
            gain_usd, entry.free_from, cut_at = endings[pair]
            life.windows.grimoire.put(entry)
            if gain_usd or cut_at:
                entry.evidence.squares += min(_WILDEST, abs(gain_usd) / (exposure_usd * opening.spread)) ** 2
                settle_trial(life, entry, gain_usd, scale, entry.id in opening.acting, cut_at)
        for parameter, pair in probes.items():
            self._sample(time_s, endings[pair], parameter)

    def _scale(self, entry: Entry, exposure_usd: float) -> float:
        """A typical trade's spread, corrected by this rule's earlier trials. Nothing in it comes from this one."""
        evidence, spread = entry.evidence, self._opening.spread
        own = spread * sqrt((evidence.squares + _PRIOR_TRIALS) / (evidence.trials + _PRIOR_TRIALS))
        return exposure_usd * max(own, min(spread, 2 * self._deviation), 2 * self._terms.side_cost)

    def _size(self, factor: float) -> float:
        micros = min(self._room, resized(self._opening.wanted_micros, self._room, factor))
        return micros / MICROS if micros >= self._terms.venue.min_order_micros else 0.0

    def _entry_bets(self) -> list[_Bet]:
        bets = []
        for entry in self._sizing:
            if self._opening.row >= entry.free_from:
                pair = Way(self._acting | {entry.id}), Way(self._acting - {entry.id})
                one, other = map(self._playout.opening_factor, pair)
                if one != other and (exposure_usd := abs(self._size(one) - self._size(other))):
                    bets.append((entry, pair, exposure_usd))
        return bets

    def _stretch_bets(self) -> tuple[list[_Bet], _Probes]:
        opening, firing = self._opening, parameters.firing(self._life, self._features)
        acting = [entry for entry in firing if entry.id in opening.acting]
        firing += parameters.firing(self._life, self._features, borrowed=True)  # they open no stretch of their own

        def way(changes: Mapping[str, int | float]) -> Way:
            return Way(self._acting, tuple(sorted((opening.owners_values | dict(changes)).items())))

        bets = []
        for entry in firing:
            others = parameters.settings_of([other for other in acting if other is not entry])
            pair = way(others | parameters.settings_of([entry])), way(others)
            if opening.row >= entry.free_from and pair[0] != pair[1] and self._stretch_usd:
                bets.append((entry, pair, _STRETCH_EXPOSURE * self._stretch_usd))
        usual = parameters.settings_of(acting)
        probes = opening.probes if self._stretch_usd else []
        return bets, {(name, value): (way(usual | {name: value}), way(usual)) for name, value in probes}

    @property
    def _stretch_usd(self) -> float:
        return self._opening.book.cash_micros / MICROS * self._opening.entry_share

    def _sample(self, time_s: int, ending: Ending, parameter: tuple[str, int | float] | None) -> None:
        life, opening = self._life, self._opening
        mind, grimoire, tape = life.state.mind, life.windows.grimoire, life.windows.tape
        size_usd = self._stretch_usd if parameter else self._size(1.0)
        wildest = _WILDEST * opening.spread
        gain = max(-wildest, min(wildest, ending.gain_usd / size_usd)) / self._deviation
        if episode := grimoire.episodes.items.get(opening.episode):
            opens = [tape.value(min(ending.row, opening.row + step), 1) for step in (1, 2)]
            episode.wanted_usd, episode.net_pnl = size_usd, ending.gain_usd
            episode.late_pnl = ending.gain_usd - size_usd * (opens[1] / opens[0] - 1)
            episode.surprise = max(episode.surprise, min(1.0, abs(ending.gain_usd) / (3 * size_usd * opening.spread)))
            grimoire.episodes.put(episode)
        shelf = grimoire.stretches if parameter else grimoire.samples
        if not parameter:
            if opening.row < mind.sampled_row:  # outcomes that overlap would be counted twice
                return
            mind.sampled_row, habits = ending.row, mind.habits
            habits.gains = min(_GAINS_REMEMBERED, habits.gains + 1)
            habits.squared_gain += (gain * gain - habits.squared_gain) / habits.gains
        can_grow = self._size(LARGEST_FACTOR) > 1.1 * self._size(1.0)
        found = self._close, self._features, gain, opening.declared, opening.episode, can_grow, parameter
        shelf.put(Sample(mind.number(shelf.name), time_s, *found))
