"""The host of a detached devnet: python -m golem.control.devnet PRICE"""

import signal
import sys
import threading

from golem.control.devnet.hosting import host
from golem.control.settings import load_settings
from golem.core.errors import GolemError

if __name__ == "__main__":
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    try:
        host(load_settings(), float(sys.argv[1]), stop)
    except GolemError as failure:
        sys.exit(str(failure))
