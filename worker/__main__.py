"""python -m worker: run Golems until told to stop. Settings come from the GOLEM_ environment variables."""

import argparse
import asyncio
import ctypes
import logging
import os
import platform
import sys

from golem.control.importing import lasting_imports
from golem.control.settings import load_settings
from golem.control.stack.log_lines import start_logging
from golem.core.errors import BadInput, GolemError

_M_ARENA_MAX, _ARENAS = -8, 2
_TURN_S = 0.001  # after each of its queries, a step waits this long for a busy thread to give way


def _share_heaps() -> None:
    """glibc gives threads up to eight heaps a core, and each stays as large as it has ever been."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, _ARENAS)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m worker", description=__doc__)
    parser.add_argument("--stack", nargs=2, metavar=("HOME", "ADDRESS"), help="marks a worker of Golem's local stack")
    stack = parser.parse_args().stack
    _share_heaps()
    sys.setswitchinterval(_TURN_S)
    with lasting_imports():
        from worker.serve import serve
    try:
        start_logging(settings := load_settings())
        asyncio.new_event_loop().run_until_complete(serve(settings, stack[1] if stack else None))
    except GolemError as failure:
        logging.basicConfig(format="%(message)s")  # takes effect only if the settings could not be read
        logging.error("%s", failure)
        return 2 if isinstance(failure, BadInput) else 1
    except Exception:
        logging.exception("The worker failed")
        return 1
    return 0


if __name__ == "__main__":
    # Not sys.exit: it would wait for a step that the shutdown has cut. Such a step is as safe as a crash.
    os._exit(main())
