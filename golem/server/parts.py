"""A part of the server: its routes, and what it keeps running beside them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from fastapi import APIRouter, FastAPI

from golem.server.routing import Routes


@dataclass(frozen=True, slots=True)
class Part:
    routes: Sequence[Routes] = ()
    raw: Sequence[APIRouter] = ()  # those that answer with no envelope, and so check and project for themselves
    running: Callable[[FastAPI], AbstractAsyncContextManager[None]] | None = None
