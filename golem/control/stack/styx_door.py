"""The door of the home's own Styx."""

import socket
from contextlib import suppress

import psutil

from golem.control.stack import styx_home
from golem.control.stack.door import Door
from golem.control.stack.processes import LOOPBACK, STYX_MODULE, find_styx


class StyxDoor(Door):
    BOARD = styx_home.BOARD
    MODULE = STYX_MODULE
    STOPPED = "Styx has stopped. It starts again when it is next needed."
    _port = 0

    def _is_wanted(self) -> bool:
        return self._settings.styx == "on" and not self._settings.styx_url

    def _find(self) -> psutil.Process | None:
        return find_styx(self._settings.home)

    def _open(self) -> None:
        with suppress(OSError):
            try:
                self._listener = socket.create_server((LOOPBACK, self._port))
            except OSError:
                self._listener = socket.create_server((LOOPBACK, 0))
            self._port = self._listener.getsockname()[1]
            self.BOARD.post(self._settings, "door", f"http://{LOOPBACK}:{self._port}")
