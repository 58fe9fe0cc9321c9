"""What this package adds to the server: the page at /, and its files. They hold no data, so they need no token."""

from pathlib import Path, PurePosixPath
from typing import Final

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

from golem.server.parts import Part

# A browser refuses a module of the wrong type, and the machine's own table of types cannot be trusted.
TYPES: Final = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".woff2": "font/woff2"}
_FILES: Final = StaticFiles(directory=Path(__file__).with_name("static"))
_router = APIRouter(include_in_schema=False)


@_router.api_route("/", methods=["GET", "HEAD"])
async def page(request: Request) -> Response:
    return await file("index.html", request)


@_router.api_route("/static/{path:path}", methods=["GET", "HEAD"])
async def file(path: str, request: Request) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers["cache-control"] = "no-cache"  # asked for again by its ETag, so an upgrade shows at once
    if known := TYPES.get(PurePosixPath(path).suffix):
        response.headers["content-type"] = known
    return response


PART = Part(raw=[_router])
