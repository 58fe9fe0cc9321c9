"""The Daimon: mood as pleasure, arousal and dominance. It can make an entry smaller, and never larger."""

from dataclasses import dataclass, field
from math import dist
from typing import Final, NamedTuple, TypeAlias

from golem.core import bounds
from golem.core.calendar import HOUR_S

Pad: TypeAlias = tuple[float, float, float]

NEUTRAL: Final[Pad] = (0.0, 0.0, 0.0)
PERSONALITIES: Final[dict[str, Pad]] = {
    "eros": (0.2, 0.2, 0.2),
    "balanced": (0.1, 0.0, 0.1),
    "thanatos": (-0.1, -0.2, 0.1),
}
MOOD_HALF_LIFE_S: Final = 2 * HOUR_S
EMOTION_HALF_LIFE_S: Final = HOUR_S // 2
CONTAGION_HALF_LIFE_S: Final = 6 * HOUR_S
MOST_CAUGHT_AROUSAL: Final = 0.3
FAINTEST: Final = 0.1
STRONGEST: Final = 0.9
PUBLISHING_DISTANCE: Final = 0.15
REPEAT_TICKS: Final = 10
_CAUTION: Final = {"mild": 0.9, "moderate": 0.8, "intense": 0.6}


class Octant(NamedTuple):
    name: str
    label: str
    tone: str


OCTANTS: Final = {
    (True, True, True): Octant("exuberant", "joy", "eager, volunteers ideas"),
    (True, True, False): Octant("dependent", "trust", "credits the market"),
    (True, False, True): Octant("relaxed", "anticipation", "short and sure"),
    (True, False, False): Octant("docile", "trust", "defers to the owner"),
    (False, True, True): Octant("hostile", "anger", "blunt"),
    (False, True, False): Octant("anxious", "fear", "hedges, lists risks"),
    (False, False, True): Octant("disdainful", "disgust", "curt"),
    (False, False, False): Octant("bored", "sadness", "sparse, suggests change"),
}


@dataclass(frozen=True, slots=True)
class Appraisal:
    trigger: str
    emotion: str
    pad: Pad
    intensity: float
    tick: int
    time_s: int

    def intensity_at(self, now_s: int) -> float:
        fading: float = 0.5 ** (max(0, now_s - self.time_s) / EMOTION_HALF_LIFE_S)
        return self.intensity * fading


@dataclass(frozen=True, slots=True)
class Feeling:
    """A published state. Behaviour reads this, so that it does not follow every flicker."""

    pad: Pad
    label: str
    intensity: str
    tick: int
    time_s: int
    trigger: str | None = None  # of the emotion, if one was live

    @property
    def octant(self) -> Octant:
        return octant_of(self.pad)

    @property
    def words(self) -> str:
        return f"{self.intensity} {self.label}{f' ({self.trigger})' if self.trigger else ''}"

    @property
    def size_factor(self) -> float:
        if self.label in ("fear", "sadness"):
            return _CAUTION[self.intensity]
        return 0.9 if self.label == "surprise" else 1.0

    @property
    def probe_factor(self) -> float:
        """Of the Low thresholds of the price, locked-value and gas probes."""
        pleasure, arousal, _ = self.pad
        if pleasure < -0.3 and arousal > 0.3:
            return 0.8
        return 1.1 if pleasure > 0.3 and arousal < -0.2 else 1.0


@dataclass(slots=True)
class Daimon:
    personality: Pad
    mood: Pad
    felt_s: int
    published: Feeling
    emotion: Appraisal | None = None  # the strongest that is live
    recent: dict[str, Appraisal] = field(default_factory=dict)  # the last of each trigger
    history: list[Feeling] = field(default_factory=list)
    wins: list[bool] = field(default_factory=list)  # the last 10 sales
    hits: int = 0  # the last 50 forecasts, as bits
    forecasts: int = 0
    caught: tuple[float, float, int] | None = None  # pleasure and arousal from the clade, and when

    @classmethod
    def born(cls, disposition: str, now_s: int) -> "Daimon":
        pad = PERSONALITIES[disposition]
        return cls(pad, pad, now_s, Feeling(pad, octant_of(pad).label, _grade(max(map(abs, pad))), 0, now_s))

    def score(self, hit: bool) -> None:
        self.hits = (self.hits << 1 | hit) & (2**50 - 1)
        self.forecasts += self.forecasts < 50

    def sense(self, vol_ratio: float, alerts: int, pressure: float) -> Pad:
        win_rate = sum(self.wins) / len(self.wins) if self.wins else 0.5
        return sensed(
            win_rate, self.hits.bit_count() / self.forecasts if self.forecasts else 0.5, vol_ratio, alerts, pressure
        )

    def relax(self, toward: Pad, now_s: int) -> None:
        pull = 1 - 0.5 ** ((now_s - self.felt_s) / MOOD_HALF_LIFE_S)
        (p, a, d), (own_p, own_a, own_d) = self.mood, self.personality
        self.mood = (
            p + pull * (own_p + toward[0] / 2 - p),
            a + pull * (own_a + toward[1] / 2 - a),
            d + pull * (own_d + toward[2] / 2 - d),
        )
        self.felt_s = now_s

    def appraise(self, appraisal: Appraisal) -> bool:
        """Returns whether it counted."""
        last = self.recent.get(appraisal.trigger)
        if last and appraisal.tick - last.tick <= REPEAT_TICKS and appraisal.intensity <= last.intensity:
            return False
        self.recent[appraisal.trigger] = appraisal
        p, a, d = (
            now + 0.1 * appraisal.intensity * (felt - now) for now, felt in zip(self.mood, appraisal.pad, strict=True)
        )
        self.mood = (p, a, d)
        # All fade at one rate, so a weaker one never overtakes, and need not be kept.
        if self.emotion is None or appraisal.intensity >= self.emotion.intensity_at(appraisal.time_s):
            self.emotion = appraisal
        return True

    def catch(self, pleasure: float, arousal: float, now_s: int) -> None:
        self.caught = (pleasure, min(MOST_CAUGHT_AROUSAL, arousal), now_s)

    def caught_at(self, now_s: int) -> tuple[float, float]:
        pleasure, arousal, time_s = self.caught or (0.0, 0.0, now_s)
        fading: float = 0.5 ** (max(0, now_s - time_s) / CONTAGION_HALF_LIFE_S)
        return pleasure * fading, arousal * fading

    def own(self, now_s: int) -> Pad:
        """What it tells its clade. What it caught from them is left out, so that panic cannot echo."""
        return self._sum(now_s, NEUTRAL)

    def _sum(self, now_s: int, caught: Pad) -> Pad:
        strength, stirred = (self.emotion.intensity_at(now_s), self.emotion.pad) if self.emotion else (0.0, NEUTRAL)
        p, a, d = self.mood
        return (
            _within(p + strength * stirred[0] + caught[0]),
            _within(a + strength * stirred[1] + caught[1]),
            _within(d + strength * stirred[2] + caught[2]),
        )

    def publish(self, tick: int, now_s: int) -> Feeling | None:
        """The new state, if it has moved far enough. An emotion's end counts too, or its caution might never end."""
        pad, strength, emotion = self.mood, 0.0, self.emotion
        if emotion and (strength := emotion.intensity_at(now_s)) < FAINTEST:
            emotion = self.emotion = None
        if emotion or self.caught:
            pad = self._sum(now_s, (*self.caught_at(now_s), 0.0) if self.caught else NEUTRAL)
        last = self.published
        if dist(pad, last.pad) <= PUBLISHING_DISTANCE and (emotion or not last.trigger):
            return None
        if emotion:
            self.published = Feeling(pad, emotion.emotion, _grade(strength), tick, now_s, emotion.trigger)
        else:
            self.published = Feeling(pad, octant_of(pad).label, _grade(max(map(abs, pad))), tick, now_s)
        self.history = [*self.history[1 - bounds.MOODS_KEPT :], self.published]
        return self.published


def sensed(win_rate: float, accuracy: float, vol_ratio: float, alerts: int, pressure: float) -> Pad:
    arousal = 0.5 * vol_ratio + 0.1 * alerts  # the only one of the three that can pass 1
    return (
        2 * (0.6 * win_rate + 0.4 * accuracy) - 1,
        2 * arousal - 1 if arousal < 1 else 1.0,
        2 * (0.6 * (1 - pressure) + 0.4 * accuracy) - 1,
    )


def octant_of(pad: Pad) -> Octant:
    return OCTANTS[pad[0] >= 0, pad[1] >= 0, pad[2] >= 0]


def exploration(pad: Pad, offset: float) -> float:
    return max(0.1, min(0.7, 0.3 - 0.3 * pad[0] + 0.2 * pad[1] + offset))


def _grade(strength: float) -> str:
    return "mild" if strength < 0.3 else "moderate" if strength < 0.7 else "intense"


def _within(part: float) -> float:
    return part if -1.0 < part < 1.0 else max(-1.0, min(1.0, part))
