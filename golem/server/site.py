"""What every route works with."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from golem.control.settings import Settings
from golem.store.database import Database


@dataclass(frozen=True, slots=True, eq=False)
class Site:
    settings: Settings
    database: Database
    clock: Callable[[], float] = time.time
    rationed: bool = True  # whether callers' requests are counted against their allowance
    closing: threading.Event = field(default_factory=threading.Event)  # set when open streams should end


async def site_of(connection: HTTPConnection) -> Site:
    site: Site = connection.app.state.site
    return site


AtSite = Annotated[Site, Depends(site_of)]
