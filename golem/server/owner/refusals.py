"""The codes of the refusals that `control` raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from golem.control.births.commissioning import Busy
from golem.control.commanding.giving import Dead, Dying, WrongState
from golem.core.errors import GolemError
from golem.markets.exchanges.retrying import Unreachable
from golem.server.replies import Code, Refusal
from golem.store.lineages import NameTaken

_CODES: Final[dict[type[GolemError], Code]] = {
    Dead: Code.GOLEM_DEAD,
    Dying: Code.GOLEM_DYING,
    WrongState: Code.INVALID_STATE,
    NameTaken: Code.INVALID_STATE,
    Busy: Code.RATE_LIMITED,
    Unreachable: Code.UNAVAILABLE,
}


@contextmanager
def coded() -> Iterator[None]:
    try:
        yield
    except tuple(_CODES) as refusal:
        raise Refusal(_CODES[type(refusal)], str(refusal)) from None
