"""The application, put together from its parts."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache, partial

from fastapi import FastAPI

from golem.server import failures, granting, health, manual, operating
from golem.server.chat import part as chat
from golem.server.dashboard import part as dashboard
from golem.server.describing import describe
from golem.server.guard import Guard
from golem.server.owner import part as owner
from golem.server.parts import Part
from golem.server.public import part as public
from golem.server.replies import VERSION
from golem.server.routing import READS_AT_ONCE
from golem.server.site import Site
from golem.server.streams import part as streams
from golem.server.watching import part as watching
from golem.styx.intake import Rates

OWN = Part([granting.ROUTES, operating.ROUTES], [health.ROUTER, manual.ROUTER])
PARTS = (owner.PART, public.PART, streams.PART, chat.PART, watching.PART, OWN, dashboard.PART)


def make_app(site: Site) -> FastAPI:
    app = FastAPI(
        title="Golem", version=VERSION, lifespan=_running, docs_url=None, redoc_url=None, redirect_slashes=False
    )
    app.state.site, app.state.rates, app.state.probes = site, Rates(site.clock), health.probes_of(site)
    for part in PARTS:
        for router in (*(routes.router for routes in part.routes), *part.raw):
            app.include_router(router)
    for kind in failures.EXPECTED:
        app.add_exception_handler(kind, failures.explain)
    app.add_middleware(Guard, site=site, rates=app.state.rates)
    app.openapi = cache(partial(describe, app, PARTS))  # type: ignore[method-assign]
    return app


@asynccontextmanager
async def _running(app: FastAPI) -> AsyncIterator[None]:
    app.state.reads = asyncio.Semaphore(READS_AT_ONCE)
    async with AsyncExitStack() as stack:
        for part in PARTS:
            if part.running:
                await stack.enter_async_context(part.running(app))
        yield
