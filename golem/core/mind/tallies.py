"""Adding up the gains at the moments where a clause holds, alone or with another. Every sum is exact."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from golem.core.mind.replay import Column, Mask

# The total, the sum of squares and the count of trials. Each has a column for every clause, and a row for every
# clause that is asked for as a stem, or one row for None.
Sums: TypeAlias = Callable[[Sequence[int] | None], tuple[Column, Column, Column]]
_Words: TypeAlias = NDArray[np.uint64]


class Tally:
    def __init__(self, masks: list[Mask]) -> None:
        self._masks = masks
        self._words: _Words | None = None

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
        if self._words is None:
            self._words = _words_of(np.array(self._masks))
        clauses, sides = self._words, _words_of(np.array([gains > 0, gains < 0]))

        def sums(stems: Sequence[int] | None) -> tuple[Column, Column, Column]:
            rows = sides[:, None] if stems is None else sides[:, None] & clauses[list(stems)]
            hits, misses = _bits_set(rows[:, :, None] & clauses)
            return hits - misses, hits + misses, hits + misses

        return sums


def _words_of(masks: Mask) -> _Words:
    """Each row's moments as the bits of 64-bit words."""
    packed = np.packbits(masks, axis=1)
    words = np.zeros((len(packed), -(-packed.shape[1] // 8)), np.uint64)
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    return words


def _bits_set(words: _Words) -> Column:
    """Along the last axis. NumPy 1 has no count of its own."""
    count = getattr(np, "bitwise_count", None)
    counts: Column = (count(words) if count else np.unpackbits(words.view(np.uint8), axis=-1)).sum(axis=-1, dtype=float)
    return counts
