"""Faults at the ports and at the database."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import Random
from typing import Any, TypeVar, cast

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from golem.store.database import Database

_Port = TypeVar("_Port")


class Crash(BaseException):
    """The worker is gone: no handler in the code under test gets to run."""


class Dice:
    """Decides every fault of one run, and counts them."""

    def __init__(self, random: Random, rate: float) -> None:
        self.random = random
        self.armed = False
        self.thrown: Counter[str] = Counter()
        self._rate = rate

    def strikes(self, fault: str, weight: float = 1.0) -> bool:
        if self.armed and self.random.random() < self._rate * weight:
            self.thrown[fault] += 1
            return True
        return False

    @contextmanager
    def holding(self, armed: bool) -> Iterator[None]:
        before, self.armed = self.armed, armed
        try:
            yield
        finally:
            self.armed = before


class _Tapped:
    def __init__(self, port: object, tap: Callable[[str, str], None]) -> None:
        self._port = port
        self._tap = tap

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._port, name)
        if not callable(member):
            return member

        def call(*arguments: object) -> object:
            self._tap(name, "before")
            result = member(*arguments)
            self._tap(name, "after")
            return result

        return call


def tapped(port: _Port, tap: Callable[[str, str], None]) -> _Port:
    """The same port, with `tap(method, "before" or "after")` around every call. New methods need no new code."""
    return cast(_Port, _Tapped(port, tap))


class _Witnessed:
    def __init__(self, port: object) -> None:
        self._port = port

    def __getattr__(self, name: str) -> Any:
        return getattr(self._port, name)


def witnessed(port: _Port, method: str, witness: Callable[..., None]) -> _Port:
    """The same port, showing `witness` the arguments of each call to one method that went through."""

    def call(*arguments: object) -> object:
        result = getattr(port, method)(*arguments)
        witness(*arguments)
        return result

    proxy = _Witnessed(port)
    setattr(proxy, method, call)
    return cast(_Port, proxy)


class FaultyDatabase(Database):
    dice = Dice(Random(0), 0)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with super().write() as connection:
            if self.dice.strikes("locked database", 0.3):
                raise _sqlite_error("database is locked")
            yield connection
            if self.dice.strikes("full disk", 0.3):  # after every statement, so all of them must roll back
                raise _sqlite_error("database or disk is full")


def _sqlite_error(message: str) -> OperationalError:
    return OperationalError(None, None, sqlite3.OperationalError(message))
