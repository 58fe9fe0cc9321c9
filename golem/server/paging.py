"""Lists, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Final, TypeVar

from fastapi import Depends, Query

from golem.server.replies import Page

USUAL: Final = 20
MOST: Final = 100
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Pager:
    cursor: Annotated[str | None, Query(pattern=r"^[0-9]{1,12}$", description="From the page before.")] = None
    limit: Annotated[int, Query(ge=1, le=MOST)] = USUAL

    def of(self, items: Sequence[_T]) -> Page[_T]:
        start = int(self.cursor or 0)
        end = start + self.limit
        return Page(list(items[start:end]), str(end) if end < len(items) else None, len(items))

    def newest_first(self, items: Sequence[_T]) -> Page[_T]:
        """For a list that grows at its end. The cursor counts from its start, so new items shift no page."""
        end = min(int(self.cursor), len(items)) if self.cursor else len(items)
        start = max(0, end - self.limit)
        return Page(list(items[start:end])[::-1], str(start) if start else None, len(items))


Paged = Annotated[Pager, Depends()]
