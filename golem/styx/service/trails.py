"""How a pheromone fades, and how it is laid again."""

from math import ceil, log2
from typing import Any, Final

from sqlalchemy import Connection, Row, Table, delete, insert

from golem.core.calendar import DAY_S, HOUR_S
from golem.styx.wire import Deposit, Scent

HALF_LIVES_S: Final = {Scent.THREAT: 2 * HOUR_S, Scent.OPPORTUNITY: 12 * HOUR_S, Scent.WISDOM: 7 * DAY_S}
FAINTEST: Final = 0.05
CONFIRMATION: Final = 0.5  # of the half-life of its class, for each further owner


def intensity_at(row: Row[Any], now_s: int) -> float:
    return float(row.intensity * 0.5 ** (max(0, now_s - row.laid_s) / row.half_life_s))


def lay(
    connection: Connection,
    table: Table,
    key: str,
    deposit: Deposit,
    at_s: int,
    earlier: Row[Any] | None,
    owners: int = 1,
    **columns: object,
) -> None:
    """The higher intensity stays. Lethe's deposits arrive out of order, so the two are compared at the later time."""
    intensity, laid_s, base_s = deposit.intensity, at_s, HALF_LIVES_S[deposit.scent]
    if earlier:
        laid_s = max(at_s, earlier.laid_s)
        intensity = max(intensity * 0.5 ** ((laid_s - at_s) / base_s), intensity_at(earlier, laid_s))
    if intensity < FAINTEST:
        return
    half_life_s = round(base_s * (1 + CONFIRMATION * (owners - 1)))
    gone_s = laid_s + HOUR_S * (1 + ceil(half_life_s * log2(intensity / FAINTEST) / HOUR_S))
    trail = {"key": key, "intensity": intensity, "laid_s": laid_s, "half_life_s": half_life_s, "gone_s": gone_s}
    connection.execute(delete(table).where(table.c.key == key))
    connection.execute(insert(table), deposit.model_dump(mode="json", by_alias=False) | trail | columns)
