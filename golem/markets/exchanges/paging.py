"""Reading a pair's finished candles in order, a page at a time."""

from typing import Final

from golem.core.calendar import DAY_S, FIRST_MONDAY_S
from golem.core.candles import Candle, Resampler, flaw_of
from golem.markets.exchanges.client import Client
from golem.markets.exchanges.exchange import Pair
from golem.markets.live import FeedUnavailable

SETTLE_S: Final = 3  # for a candle's last trades to be counted
LATE_S: Final = 120  # for a missing candle to be published, before it is taken for a gap


def open_before(time_s: int, candle_s: int) -> int:
    """The last time up to `time_s` at which a candle opened."""
    return time_s - (time_s - FIRST_MONDAY_S) % candle_s


def open_after(time_s: int, candle_s: int) -> int:
    return open_before(time_s + candle_s - 1, candle_s)


class Pager:
    """A candle is finished once the exchange shows a later one. No clock can prove that: a feed may have frozen."""

    def __init__(self, client: Client, pair: Pair, candle_s: int, start_s: int) -> None:
        self._client = client
        self._pair = pair
        self._size_s = client.exchange.source_s(candle_s)
        self._merger = Resampler(self._size_s, candle_s)
        self._waiting: list[Candle] = []
        self.settled_s = open_after(start_s, candle_s)  # all that came before this has been read
        self.scanned_s = self.settled_s  # runs ahead of it over a stretch with no trades
        self.at_present = False
        self.horizon_s: int | None = None  # where the exchange's memory starts, if that cut the reading short

    def read(self, wait_s: float) -> list[Candle]:
        """The next page's finished candles. A failure changes nothing."""
        exchange, size_s, start_s = self._client.exchange, self._size_s, self.scanned_s
        present_s = max(start_s, open_before(int(self._client.clocks.wall()), size_s))
        end_s = min(start_s + (exchange.page - 1) * size_s, present_s)
        page = self._client.page(self._pair, size_s, start_s, end_s, wait_s)
        rows = self._sound([row for row in page.rows if start_s <= row.time_s <= end_s])
        if exchange.horizon and len(page.rows) >= exchange.horizon and rows and rows[0].time_s > start_s:
            self.settled_s = self.horizon_s = open_after(rows[0].time_s, self._merger.target_s)
        carried = [row for row in self._waiting if row.time_s < start_s]
        rows = [row for row in carried + rows if row.time_s >= self.settled_s]
        finished = self._settle(rows, page.time_s)
        self._waiting = [row for row in rows if row.time_s >= self.settled_s]
        self.at_present = end_s == present_s
        self.scanned_s = self.settled_s if self.at_present or self.settled_s > start_s else end_s + size_s
        return finished

    def last_of_all(self) -> list[Candle]:
        """The candle that nothing followed, if it closed over a day ago, as when a pair is delisted."""
        long_ago_s = self._client.clocks.wall() - DAY_S - self._size_s
        rows, self._waiting = self._waiting, []
        return [closed for row in rows if row.time_s < long_ago_s for closed in self._merger.add(row)]

    def _sound(self, rows: list[Candle]) -> list[Candle]:
        sound = {row.time_s: row for row in rows if row.time_s % self._size_s == 0 and not flaw_of(row)}
        if not sound and len(rows) > 1:
            why = flaw_of(rows[0]) or "they open at odd times"
            raise FeedUnavailable(f"{self._client.exchange.title} sent candles that cannot be real ({why})")
        return sorted(sound.values())

    def _settle(self, rows: list[Candle], now_s: float) -> list[Candle]:
        finished, merger = [], self._merger
        for row in rows:
            if row.time_s > self.settled_s and now_s < row.time_s + LATE_S:
                break
            self.settled_s = row.time_s
            if row is rows[-1] or now_s < row.time_s + self._size_s + SETTLE_S:
                break
            finished += merger.add(row)
            self.settled_s += self._size_s
        if merger.forming and merger.forming.time_s + merger.target_s <= self.settled_s:  # it ended in a gap
            finished.append(merger.forming)
            merger.forming = None
        return finished
