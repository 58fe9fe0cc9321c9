"""Learned forecasts. An active one replaces the default, and each is tried wherever it would change the call."""

from collections.abc import Mapping

from golem.core.life import Life
from golem.core.mind.climbing import settle_trial
from golem.core.mind.entries import Entry, EntryType
from golem.core.mind.feelings import daimon_of
from golem.core.mind.ladder import REFUTING_FALL, Status
from golem.core.mind.tape import FEATURES, WIDTH


def judge(life: Life, outcomes: Mapping[str, bool], verdicts: dict[str, bool]) -> None:
    """Correct the default's `verdicts` on the tape's newest row. A rule reads only rows that came before it."""
    if life.windows.grimoire.forecasts:
        _try_forecasts(life, outcomes, verdicts)
    daimon = daimon_of(life)
    for hit in verdicts.values():
        daimon.score(hit)


def _try_forecasts(life: Life, outcomes: Mapping[str, bool], verdicts: dict[str, bool]) -> None:
    tape, acting = life.windows.tape, life.state.mind.acting
    row, points = tape.rows - 1, tape.points
    calls: list[tuple[Entry, str, bool]] = []
    for entry, domain, says, lag, ranges in life.windows.grimoire.forecasts:
        if domain in verdicts and row > lag and row >= entry.free_from:
            start = FEATURES - (2 + lag) * WIDTH
            for place, above, below in ranges:
                if not above < points[start + place] < below:
                    break
            else:
                calls.append((entry, domain, says == outcomes[domain]))
    if not calls:
        return
    defaults, is_borrowed = dict(verdicts), life.windows.grimoire.is_borrowed
    heeded = [call for call in calls if call[0].id in acting and not is_borrowed(call[0])]
    if len(heeded) > 1:
        heeded.sort(key=lambda call: call[0].evidence.log_e)
    for _, domain, right in heeded:
        verdicts[domain] = right
    for entry, domain, right in calls:
        without_it = defaults[domain]
        for other, said_of, hit in heeded:
            if said_of == domain and other is not entry:
                without_it = hit
        if right != without_it:
            settle_trial(life, entry, 1.0 if right else -1.0, 1.0, acted=False)


def weakened_edges(life: Life) -> int:
    weakened = 0
    for entry, _, _, _, _ in life.windows.grimoire.forecasts:
        if entry.evidence.log_e <= entry.evidence.peak - REFUTING_FALL:
            weakened += entry.status is Status.PROMOTED and entry.type is EntryType.CAUSAL_LINK
    return weakened
