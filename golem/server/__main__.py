"""The server that the stack starts. Its arguments are its home, then its socket. golem serve runs one by hand."""

import logging
import socket
import sys

from golem.control.home import open_database
from golem.control.settings import load_settings
from golem.control.stack import api_home
from golem.control.stack.log_lines import start_logging
from golem.core.errors import GolemError
from golem.server.serving import serve
from golem.server.site import Site

log = logging.getLogger("golem.server")


def main() -> int:
    settings, listener = load_settings(), socket.socket(fileno=int(sys.argv[2]))
    start_logging(settings)
    for warning in api_home.warnings(settings):
        log.warning("%s", warning)
    try:
        site = Site(settings, open_database(settings))
    except GolemError as failure:
        log.error("%s", failure)
        return 1
    serve(site, listener, lambda: log.info("Serving at %s", api_home.url_of(listener)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
