"""Which names the server answers to, and whose pages may call it. Both keep other websites out of a local server."""

import re
from ipaddress import ip_address
from typing import Final
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from golem.control.settings import Settings
from golem.control.stack.processes import is_loopback
from golem.server.replies import Code, Refusal

_HOST: Final = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]{1,5})?")
_USUAL_PORTS: Final = {"http": ":80", "https": ":443"}


class Origins:
    def __init__(self, settings: Settings) -> None:
        outside = [urlsplit(url.lower()) for url in settings.api_urls]
        self._names = {settings.api_host.lower(), *(url.hostname for url in outside)}
        self._origins = {f"{url.scheme}://{url.netloc.removesuffix(_USUAL_PORTS[url.scheme])}" for url in outside}
        self._is_exposed = not is_loopback(settings.api_host)

    def check(self, headers: Headers) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        parts = _HOST.fullmatch(host)
        if not (parts and self._answers_to(parts[1] or parts[2])):
            raise Refusal(Code.FORBIDDEN, "The server does not answer to this Host. GOLEM_API_URL adds a name.")
        if origin is not None and origin.lower() not in {f"http://{host}", f"https://{host}", *self._origins}:
            raise Refusal(Code.FORBIDDEN, "Pages from this Origin may not call the server. GOLEM_API_URL adds one.")

    def _answers_to(self, name: str) -> bool:
        # Rebinding needs a name, so a server on the network may be called by any of its numbers.
        return name in self._names or is_loopback(name) or (self._is_exposed and _is_number(name))


def _is_number(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
