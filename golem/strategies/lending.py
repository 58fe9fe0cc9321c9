"""Strategy classes that live in this process and have no file, as in a notebook. They can only be backtested."""

from collections.abc import Mapping
from inspect import isfunction
from itertools import count
from typing import Final
from weakref import WeakValueDictionary

from golem.strategies.base import Strategy
from golem.strategies.tracebacks import LENT_FILES

_KEY: Final = "<a class with no file>"
_lent: WeakValueDictionary[str, type[Strategy]] = WeakValueDictionary()
_tickets = count()


def lend(kind: type[Strategy]) -> dict[str, str]:
    """Sources that load as `kind` for as long as it exists. A redefined class has the same name, so none is used."""
    ticket = str(next(_tickets))
    _lent[ticket] = kind
    for owner in kind.__mro__:
        if not owner.__module__.startswith("golem."):
            LENT_FILES.update(member.__code__.co_filename for member in vars(owner).values() if isfunction(member))
    return {_KEY: ticket}


def lent_class(sources: Mapping[str, str]) -> type[Strategy] | None:
    return _lent.get(sources.get(_KEY, ""))
