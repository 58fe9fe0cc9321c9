"""Saving an exchange's candles to a file, and carrying on from whatever an earlier fetch left."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import isclose
from pathlib import Path
from typing import BinaryIO, Final

from golem.core import bounds
from golem.core.calendar import DAY_S, iso, timeframe_text
from golem.core.candles import Candle
from golem.core.errors import BadInput, GolemError
from golem.markets.exchanges.client import Client
from golem.markets.exchanges.listing import Listing
from golem.markets.exchanges.paging import Pager, open_after
from golem.markets.exchanges.retrying import Unreachable, patiently
from golem.markets.exchanges.saved import ANOTHER_FILE, HEADER, Gap, Saved, lines_of, survey

TRIES: Final = 5  # for each page


@dataclass(frozen=True, slots=True)
class Wanted:
    listing: Listing
    candle_s: int
    since_s: int | None  # None goes on from the file
    until_s: int | None  # candles that opened before this; None is the present
    path: Path


@dataclass(frozen=True, slots=True)
class Fetched:
    candles: int
    added: int
    first_s: int
    last_s: int
    gaps: list[Gap]
    warnings: list[str]


def default_path(listing: Listing, candle_s: int) -> Path:
    return Path(f"{listing.pair}-{timeframe_text(candle_s)}.csv".lower())


@dataclass(slots=True)
class Fetch:
    """`progress` is told the share that is done, and the time reached. `say` is told of waits."""

    wanted: Wanted
    client: Client
    progress: Callable[[float, int], None]
    say: Callable[[str], None]
    _warnings: list[str] = field(default_factory=list)

    def run(self) -> Fetched:
        wanted, path = self.wanted, self.wanted.path
        wanted.listing.exchange.source_s(wanted.candle_s)
        try:
            with _held(path) as file:
                before = survey(file, str(path), wanted.candle_s)
                since_s, until_s = self._period(before)
                self._append(file, before, since_s, until_s)
                if before.first and since_s < before.first.time_s:
                    self._prepend(file, since_s, before.first.time_s)
                with path.open("rb") as written:
                    after = survey(written, str(path), wanted.candle_s)
        except OSError as failure:
            raise BadInput(f"{path} cannot be written: {failure.strerror}. Name another file with --out.") from None
        if after.first is None or after.last is None:
            nothing = f"{wanted.listing} has no finished candle from {iso(since_s)} to {iso(until_s)}."
            raise BadInput(" ".join([nothing, *(self._warnings or ["Try another period."])]))
        if not self._warnings and after.first.time_s > since_s:
            self._warnings.append(f"{wanted.listing} has no candle before {iso(after.first.time_s)} in that period.")
        added = after.count - before.count
        return Fetched(after.count, added, after.first.time_s, after.last.time_s, after.gaps, self._warnings)

    def _period(self, saved: Saved) -> tuple[int, int]:
        wanted, now_s = self.wanted, int(self.client.clocks.wall())
        since_s = wanted.since_s if wanted.since_s is not None else saved.first.time_s if saved.first else None
        if since_s is None:
            raise BadInput("Say where to start, such as --since 2023-01-01.")
        until_s = now_s if wanted.until_s is None else min(now_s, wanted.until_s)
        if not 0 <= since_s < until_s:
            raise BadInput("--since must be from 1970 on, in the past, and earlier than --until.")
        count = (until_s - min(since_s, saved.first.time_s if saved.first else since_s)) // wanted.candle_s
        if count > bounds.CANDLES:
            raise BadInput(
                f"That is {count:,} candles, and a file holds {bounds.CANDLES:,} at most. "
                "Use a later --since or a longer --timeframe."
            )
        return open_after(since_s, wanted.candle_s), until_s

    def _append(self, file: BinaryIO, saved: Saved, since_s: int, until_s: int) -> None:
        """The file's last candle is fetched again, and nothing is written unless it matches."""
        unchecked, started = saved.last, False
        if saved.last:
            since_s, until_s = saved.last.time_s, max(until_s, saved.last.time_s + 1)
        for candles in self._pages(since_s, until_s):
            if unchecked:
                self._check_same(unchecked, candles.pop(0))
                unchecked = None
            if not started:
                file.truncate(saved.whole_bytes)
                file.write(b"" if saved.whole_bytes else HEADER)
                started = True
            file.write(lines_of(candles))
            file.flush()
        if unchecked:
            self._check_same(unchecked, None)

    def _check_same(self, ours: Candle, theirs: Candle | None) -> None:
        if theirs and theirs.time_s == ours.time_s and all(map(isclose, ours[1:5], theirs[1:5])):
            return
        wanted = self.wanted
        kind = f"{wanted.listing}'s {timeframe_text(wanted.candle_s)} one"
        why = self._warnings or [f"That candle is not {kind}: the file is of another exchange, pair or timeframe."]
        raise BadInput(" ".join([f"{wanted.path} cannot be continued from {iso(ours.time_s)}.", *why, ANOTHER_FILE]))

    def _prepend(self, file: BinaryIO, since_s: int, until_s: int) -> None:
        """Through a copy, so that an interruption leaves the file whole."""
        path = self.wanted.path.resolve()
        with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
            longer = Path(folder) / path.name
            with longer.open("wb") as copy:
                copy.write(HEADER)
                if not sum(copy.write(lines_of(candles)) for candles in self._pages(since_s, until_s)):
                    return
                file.seek(len(HEADER))
                shutil.copyfileobj(file, copy)
                copy.flush()
                os.fsync(copy.fileno())
            shutil.copymode(path, longer)
            longer.replace(path)

    def _pages(self, since_s: int, until_s: int) -> Iterator[list[Candle]]:
        listing, candle_s = self.wanted.listing, self.wanted.candle_s
        pager, end_s = Pager(self.client, listing.pair, candle_s, since_s), open_after(until_s, candle_s)
        done = False
        while not done:
            try:
                candles = patiently(self.client, listing, pager.read, TRIES, self.say)
            except Unreachable as failure:
                kept = self.wanted.path.stat().st_size
                resumes = f" What was saved is in {self.wanted.path}, and the same command resumes." if kept else ""
                raise GolemError(f"{failure}{resumes}") from None
            done = pager.settled_s >= end_s
            if not done and (done := pager.at_present or pager.scanned_s > end_s + DAY_S):
                candles += pager.last_of_all()
            if pager.horizon_s and not self._warnings:
                self._warnings.append(self._horizon_warning(pager.horizon_s))
            if wanted := [candle for candle in candles if candle.time_s < until_s]:
                yield wanted
            reached_s = min(pager.scanned_s, until_s)
            self.progress(1.0 if done else (reached_s - since_s) / max(1, until_s - since_s), reached_s)

    def _horizon_warning(self, horizon_s: int) -> str:
        listing = self.wanted.listing
        exchange = listing.exchange
        size = timeframe_text(exchange.source_s(self.wanted.candle_s))
        return (
            f"{exchange.title} keeps only its latest {exchange.horizon} candles of {size}, so it cannot reach back "
            f"before {iso(horizon_s)}. For older ones, fetch {listing.elsewhere}."
        )


@contextmanager
def _held(path: Path) -> Iterator[BinaryIO]:
    """Opened to read and append, by one fetch at a time. One that saves nothing leaves no file."""
    is_new = not path.exists()
    if not is_new and not path.is_file():
        raise BadInput(f"{path} is not a plain file. {ANOTHER_FILE}")
    with path.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"Another golem fetch is writing {path}. Wait for it, or use --out.") from None
        try:
            yield file
        finally:
            if is_new and not os.fstat(file.fileno()).st_size:
                path.unlink(missing_ok=True)
