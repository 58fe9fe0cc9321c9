"""The home's own Styx, started on first need: the supervisor holds its port, and starts it when somebody connects."""

import select
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Final

import psutil

from golem.control.settings import Settings
from golem.control.stack import launch, styx_home
from golem.control.stack.processes import LOOPBACK, STYX_MODULE, find_styx, is_alive

FIRST_REST_S: Final = 1
LONGEST_REST_S: Final = 60


class StyxDoor:
    def __init__(self, settings: Settings, say: Callable[[str], None]) -> None:
        self._settings, self._say = settings, say
        self._listener: socket.socket | None = None
        self._process: psutil.Process | None = None
        self._port, self._rest_s, self._resting_until = 0, 0.0, 0.0

    def tend(self) -> None:
        settings = self._settings
        if settings.styx == "off" or settings.styx_url or (self._process and is_alive(self._process)):
            return
        if self._process:
            self._say("Styx has stopped. It starts again when it is next needed.")
            lasted = time.monotonic() - self._resting_until > LONGEST_REST_S
            self._rest_s = FIRST_REST_S if lasted else min(LONGEST_REST_S, max(FIRST_REST_S, 2 * self._rest_s))
            self._process, self._resting_until = None, time.monotonic() + self._rest_s
            self.close()  # which turns away whoever waits, or a Styx that cannot start would be tried for ever
        if self._listener is None:
            self._process = find_styx(settings.home)  # left by a supervisor that died
            if self._process is None:
                with suppress(OSError):  # trading goes on without it
                    self._open()
        elif time.monotonic() >= self._resting_until and select.select([self._listener], [], [], 0)[0]:
            number = self._listener.fileno()
            command = [sys.executable, "-P", "-m", STYX_MODULE, str(settings.home), str(number)]
            self._process = launch.spawn(settings, "styx", command, sockets=[number])

    def close(self) -> None:
        if self._listener:
            styx_home.take_down(self._settings, "door")
            self._listener.close()
            self._listener = None

    def _open(self) -> None:
        try:
            self._listener = socket.create_server((LOOPBACK, self._port))
        except OSError:
            self._listener = socket.create_server((LOOPBACK, 0))
        self._port = self._listener.getsockname()[1]
        styx_home.post(self._settings, "door", f"http://{LOOPBACK}:{self._port}")
