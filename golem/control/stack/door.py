"""A server started on first need: the supervisor holds its port, and starts it when somebody connects."""

import select
import socket
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Final

import psutil

from golem.control.settings import Settings
from golem.control.stack import crashes, launch
from golem.control.stack.notices import Board
from golem.control.stack.processes import is_alive

FIRST_REST_S: Final = 1
LONGEST_REST_S: Final = 60


class Door(ABC):
    BOARD: ClassVar[Board]
    MODULE: ClassVar[str]  # run with the home and the socket's number
    STOPPED: ClassVar[str]

    def __init__(self, settings: Settings, say: Callable[[str], None], at_once: bool = False) -> None:
        self._settings, self._say, self._at_once = settings, say, at_once
        self._listener: socket.socket | None = None
        self._process: psutil.Process | None = None
        self._rest_s, self._resting_until = 0.0, 0.0

    def tend(self) -> None:
        settings = self._settings
        if not self._is_wanted() or (self._process and is_alive(self._process)):
            return
        if self._process:
            self._say(self.STOPPED)
            crashes.record(settings, self.BOARD.server, self._process)
            lasted = time.monotonic() - self._resting_until > LONGEST_REST_S
            self._rest_s = FIRST_REST_S if lasted else min(LONGEST_REST_S, max(FIRST_REST_S, 2 * self._rest_s))
            self._process, self._resting_until = None, time.monotonic() + self._rest_s
            self.close()  # which turns away whoever waits, or a server that cannot start would be tried for ever
        if self._listener is None:
            self._process = self._find()  # left by a supervisor that died
            if self._process is None:
                self._open()
        if self._listener and time.monotonic() >= self._resting_until and self._is_called(self._listener):
            number = self._listener.fileno()
            command = [sys.executable, "-P", "-m", self.MODULE, str(settings.home), str(number)]
            self._process = launch.spawn(settings, self.BOARD.server, command, sockets=[number])

    def close(self) -> None:
        if self._listener:
            self.BOARD.take_down(self._settings, "door")
            self._listener.close()
            self._listener = None

    def _is_called(self, listener: socket.socket) -> bool:
        return self._at_once or bool(select.select([listener], [], [], 0)[0])

    @abstractmethod
    def _is_wanted(self) -> bool: ...

    @abstractmethod
    def _find(self) -> psutil.Process | None: ...

    @abstractmethod
    def _open(self) -> None:
        """Set the listener and post its address. A failure must not rise: trading goes on without a server."""
