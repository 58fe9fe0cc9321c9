"""Adding up the gains at the moments where a clause holds, alone or with another. Every sum is exact."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from golem.core.mind.replay import Column, Mask

# The total, the sum of squares and the count of trials. Each has a column for every clause, and a row for every
# clause that is asked for as a stem, or one row for None.
Sums: TypeAlias = Callable[[Sequence[int] | None], tuple[Column, Column, Column]]


class Tally:
    def __init__(self, masks: list[Mask]) -> None:
        self._masks = masks
        self._bits: list[int] = []

    def of_gains(self, gains: Column) -> Sums:
        tried = np.flatnonzero(gains)
        masks, gains = np.array(self._masks).take(tried, axis=1).astype(float), gains[tried]

        def sums(stems: Sequence[int] | None) -> tuple[Column, Column, Column]:
            rows = np.ones((1, len(gains))) if stems is None else masks[list(stems)]
            # einsum, since a matrix product would start threads for no gain at this size.
            total, squares, n = (np.einsum("ik,jk->ij", rows * each, masks) for each in (gains, gains * gains, 1))
            return total, squares, n

        return sums

    def of_calls(self, gains: Column) -> Sums:
        """The same, where each gain is 1, -1 or 0. Counting bits is then many times faster."""
        clauses = self._bits = self._bits or [_bits_of(mask) for mask in self._masks]
        sides = _bits_of(gains > 0), _bits_of(gains < 0)

        def counts(moments: int) -> list[int]:
            return [(moments & clause).bit_count() for clause in clauses]

        def sums(stems: Sequence[int] | None) -> tuple[Column, Column, Column]:
            rows = [-1] if stems is None else [clauses[stem] for stem in stems]
            hits, misses = (np.array([counts(row & side) for row in rows], float) for side in sides)
            return hits - misses, hits + misses, hits + misses

        return sums


def _bits_of(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask).tobytes())
