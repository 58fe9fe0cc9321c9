"""One client of a stream, and what waits to be sent to it."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from enum import Enum
from typing import Any, Final

from golem.control.tokens import Token
from golem.core.privacy import Privacy
from golem.core.visibility import Visibility
from golem.server.access import viewer_of
from golem.server.streams.frames import Dialect, Parcel, control, pack
from golem.server.streams.places import Place
from golem.store.event_log import Rewind

log = logging.getLogger(__name__)
UNSENT_BYTES: Final = 4 * 1024 * 1024
FAREWELL_S: Final = 0.5
_WRITES_A_TURN: Final = 8  # a write that need not wait lets nothing else run


class Ending(Enum):
    """Why the server ends a stream: a WebSocket's close code, and words."""

    SHUTDOWN = 1012, "The server is stopping. Reconnect with the last sequence you saw."
    SLOW = 1013, "Over 4 MB was waiting for you. Reconnect with the last sequence you saw."
    PRIVACY = 1013, "The privacy settings changed. Reconnect with the last sequence you saw."
    FAILURE = 1011, "The server failed. Its log has the cause."
    REVOKED = 4401, "The token was revoked."
    TURNED_OFF = 4404, "The owner turned this stream off."
    GONE = 4404, "This Golem is not in the backup that was restored."


@dataclass(frozen=True, slots=True)
class Served:
    """Where a subscriber stands once it has read all that it was given."""

    after: int
    rewind: Rewind | None
    knows_death: bool


class Subscriber:
    def __init__(self, place: Place, topics: frozenset[str], dialect: Dialect, token: Token | None, host: str) -> None:
        self.place, self.topics, self.dialect, self.token, self.host = place, topics, dialect, token, host
        self.viewer = viewer_of(token) if token else Visibility.PUBLIC
        self.served: Served | None = None  # by the Golem of its place
        self.privacy: Privacy | None = None  # under which it was last served
        self.told_at = 0.0
        self.ending: Ending | None = None
        self._waiting: deque[Parcel] = deque()  # the first is being written
        self._unsent = 0
        self._has_mail, self._ended = asyncio.Event(), asyncio.Event()

    @property
    def has_unsent(self) -> bool:
        return bool(self._waiting)

    def give(self, parcel: Parcel) -> None:
        """Never waits. Only what queues behind the parcel in hand counts, so a long replay gets through."""
        if self.ending:
            return
        self._unsent += parcel.size if self._waiting else 0
        self._waiting.append(parcel)
        self._has_mail.set()
        if self._unsent > UNSENT_BYTES:
            log.warning("Dropped a slow subscriber", extra={"golem_id": self.place.golem_id})
            self.end(Ending.SLOW)

    def end(self, ending: Ending) -> None:
        self.ending = self.ending or ending
        self._waiting.clear()
        self._has_mail.set()
        self._ended.set()

    async def attend(
        self,
        write: Callable[[Any], Awaitable[None]],
        close: Callable[[Ending], Awaitable[None]],
        departure: Coroutine[None, None, None],
        clock: Callable[[], float],
    ) -> None:
        """Write until the client leaves, or the server ends the stream."""

        async def speak() -> None:
            ending = await self._pour(write)
            reason, words = ending.name.lower(), ending.value[1]
            farewell = control("stream.end", self.place.golem_id, clock(), reason=reason, message=words)
            await write(pack([farewell], self.dialect).writes[0])
            await close(ending)

        async def give_up() -> None:
            await self._ended.wait()
            await asyncio.sleep(FAREWELL_S)

        tasks = [asyncio.create_task(each) for each in (speak(), give_up(), departure)]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            for task in tasks:
                task.cancel()

    async def _pour(self, write: Callable[[Any], Awaitable[None]]) -> Ending:
        while not self.ending:
            if not self._waiting:
                self._has_mail.clear()
                await self._has_mail.wait()
                continue
            for count, data in enumerate(self._waiting[0].writes, start=1):
                await write(data)
                if count % _WRITES_A_TURN == 0:
                    await asyncio.sleep(0)
                if self.ending is not None:
                    return self.ending
            self._waiting.popleft()
            self._unsent -= self._waiting[0].size if self._waiting else 0
        return self.ending
