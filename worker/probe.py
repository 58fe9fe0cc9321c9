"""python -m worker.probe: exits 0 if Temporal has lately been polled by a worker on this host. For a container."""

import asyncio
import socket
import sys

from golem.control.cluster import Cluster
from golem.control.settings import load_settings
from golem.core.errors import GolemError


async def _pollers() -> list[str]:
    return await (await Cluster.connect(load_settings())).pollers()


def main() -> str | None:
    """Returns what is wrong."""
    host = socket.gethostname()
    try:
        pollers = asyncio.run(_pollers())
    except GolemError as failure:
        return str(failure)
    return None if any(each.endswith(f"@{host}") for each in pollers) else f"No worker on {host} is polling Temporal."


if __name__ == "__main__":
    sys.exit(main())
