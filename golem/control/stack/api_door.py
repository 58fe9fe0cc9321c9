"""The door of the API server."""

import psutil

from golem.control.stack import api_home
from golem.control.stack.door import Door
from golem.control.stack.processes import API_MODULE, find_api
from golem.core.errors import BadInput


class ApiDoor(Door):
    BOARD = api_home.BOARD
    MODULE = API_MODULE
    STOPPED = "The api process has stopped. Starting it again."
    _complaint = ""

    def _is_wanted(self) -> bool:
        return self._settings.api == "on"

    def _find(self) -> psutil.Process | None:
        serving = self.BOARD.read(self._settings, "serving")  # golem serve, perhaps
        if serving or self._complaint:  # while the port is taken this is asked often, and a search is slow
            return serving.poster if serving else None
        return find_api(self._settings.home)

    def _open(self) -> None:
        try:
            self._listener = api_home.listen(self._settings)
            self.BOARD.post(self._settings, "door", api_home.url_of(self._listener))
        except (BadInput, OSError) as failure:
            if str(failure) != self._complaint:
                self._say(f"{failure} Golems go on without the dashboard, the API and chat.")
            self._complaint = str(failure)
