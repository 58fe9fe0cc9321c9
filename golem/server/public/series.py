"""The history of a lineage's capital, as a caller asks for it."""

from dataclasses import dataclass
from typing import Annotated, Final, Literal

from fastapi import Depends

from golem.control.views.curves import Course
from golem.core.calendar import DAY_S, HOUR_S
from golem.core.privacy import Privacy
from golem.server.public.records import NavPoint

POINTS: Final = 1_000
_PERIOD_DAYS: Final = {"24h": 1, "7d": 7, "30d": 30, "90d": 90, "1y": 365}
_INTERVALS_S: Final = {"1h": HOUR_S, "4h": 4 * HOUR_S, "1d": DAY_S, "1w": 7 * DAY_S}


@dataclass(frozen=True, slots=True)
class Span:
    period: Literal["24h", "7d", "30d", "90d", "1y", "all"] = "30d"
    interval: Literal["1h", "4h", "1d", "1w"] = "1d"

    def of(self, course: Course, privacy: Privacy) -> list[NavPoint]:
        step_s = _INTERVALS_S[self.interval]
        if not (privacy.publish_trade_count and privacy.publish_win_rate):
            step_s = max(step_s, DAY_S)  # by the hour, each trade and its outcome could be read off the curve
        since_s = None if self.period == "all" else course.now_s - _PERIOD_DAYS[self.period] * DAY_S
        points = course.points(POINTS, since_s, step_s)
        return [NavPoint(1000 * each.time_s, round(each.nav_usd, 6), each.growth) for each in points]


Spanned = Annotated[Span, Depends()]
