"""The small part of a mind that is saved with every commit. The rest is in the Grimoire."""

from dataclasses import dataclass, field

from golem.core.mind.cache import DecisionCache
from golem.core.mind.daimon import Daimon
from golem.core.mind.entries import Source
from golem.core.mind.rules import Rule
from golem.core.payloads import Step


@dataclass(slots=True)
class Habits:
    """What the market, the strategy and the owner are like. It passes to a successor."""

    volume: float = 0.0
    weather: str = "normal"  # "calm", "normal" or "stormy"; a change is a regime shift
    squared_gain: float = 0.0  # the mean of the samples' gains squared
    gains: int = 0
    held_s: float = 0.0  # how long its round trips last, on a running average
    entry_share: float = 0.0  # of the capital, at the last entry signal
    gaps: dict[str, float] = field(default_factory=dict)  # the threats that the owner has been told of, and how bad
    banned: list[Rule] = field(default_factory=list)  # what the owner has deleted
    disabled: list[str] = field(default_factory=list)  # ids. A rule may end, and be thought of again
    refuted_guards: list[Rule] = field(default_factory=list)
    banned_prose: list[str] = field(default_factory=list)
    dream_month: int = 0
    dream_month_micros: int = 0


@dataclass(slots=True)
class Staging:
    """Who has had the ladder's places, and what came of it."""

    recent: list[tuple[int, Source]] = field(default_factory=list)  # the last week's
    staged: dict[Source, int] = field(default_factory=dict)
    validated: dict[Source, int] = field(default_factory=dict)
    shares: dict[Source, float] = field(default_factory=lambda: dict.fromkeys(Source, 1 / len(Source)))
    shared_s: int = 0


@dataclass(slots=True)
class Sleep:
    step: Step | None = None  # the next of the dream under way
    commanded: bool = False
    urgency: float = 0.0
    night: int = 0  # the last sleep window that it dreamed in
    night_cycles: int = 0
    night_micros: int = 0
    last_s: int | None = None
    last_episode: int = 0  # the newest at the last dream
    last_sample: int = 0
    erosion_s: int | None = None  # when the slow threats were last rehearsed
    took_ms: dict[str, float] = field(default_factory=dict)  # each step's last wall time, as the driver saw it
    captured: int = 0  # liminal fragments that were staged


@dataclass(slots=True)
class Counsel:
    """How things stand with the language model."""

    review_due: bool = False
    patches_due: bool = False  # Loop 2 had news, so that review also asks for patches
    trouble: str | None = None
    told: dict[str, int] = field(default_factory=dict)  # when the owner last heard of each kind of trouble
    lasting: list[str] = field(default_factory=list)  # the kinds that they have heard of since the last answer
    told_of_budget: bool = False
    billed_keys: list[str] = field(default_factory=list)  # of the last step that asked
    billed_micros: int = 0
    calls: int = 0
    failures: int = 0


@dataclass(slots=True)
class Mind:
    daimon: Daimon | None = None  # None until its first tick
    habits: Habits = field(default_factory=Habits)
    staging: Staging = field(default_factory=Staging)
    sleep: Sleep = field(default_factory=Sleep)
    counsel: Counsel = field(default_factory=Counsel)
    cache: DecisionCache = field(default_factory=DecisionCache)
    counts: dict[str, int] = field(default_factory=dict)  # the last number given out on each shelf
    acting: list[str] = field(default_factory=list)  # the ids of the playbook's rules that act
    verdict: float = 1.0  # the model's, on an entry in this tick
    recalled: list[str] = field(default_factory=list)  # what the last review retrieved
    retrieved: str = ""  # the last 200 results: + for a pleasant one, - for another
    surprise: float = 0.0  # of the last candle
    signal_row: int = -2  # of the last entry signal
    vetoed: bool = False  # whether that one was
    sampled_row: int = 0  # where the last sampled entry ended
    lost_trials: int = 0
    stretch_row: int = 0  # where the next stretch may start
    probed_s: int = 0
    curated_tick: int | None = None
    folded: dict[str, int] = field(default_factory=dict)  # by regime, the last episode that the Curator has read
    reviewed_s: int = 0
    senescence_seen: int = 0
    mined: dict[str, int] = field(default_factory=dict)  # how far the miner has read in each kind of outcome
    broken_edges: int = 0  # since the last tick
    inherited: int = 0
    invalidated: int = 0  # inherited rules that it refuted
    woken_s: int = 0  # when a dormant entry last had its chance
    promotions: int = 0  # rules that earned the right to act
    promoted: list[str] = field(default_factory=list)  # the latest of them, so that one counts once
    promoted_forecasts: int = 0  # how many of the promotions change no trade
    genome_entries: int = 0

    def number(self, shelf: str) -> int:
        number = self.counts[shelf] = self.counts.get(shelf, 0) + 1
        return number
