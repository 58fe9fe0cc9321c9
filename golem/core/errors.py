"""The failures that callers are expected to tell apart."""

import difflib
from collections.abc import Iterable


def suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


class GolemError(Exception):
    """A failure whose message is written for the owner."""


class BadInput(GolemError):
    """A flag, file or command is wrong. The message names the place, the cause and the way out."""


class IllegalTransition(GolemError):
    """A state was asked for something that it cannot do, or was used after it had been left."""


class StaleVersion(GolemError):
    """Another attempt committed first. The loser reloads, and has changed nothing."""


class LineageKilled(GolemError):
    """A commit tried to open a position or record a successor after the owner's kill."""


class PortFailure(GolemError):
    """Something outside failed, and the life has a rule for going on. Any other error fails the whole attempt."""


class VenueUnavailable(PortFailure):
    """The venue gave no answer. The request may or may not have taken effect."""


class StillPending(VenueUnavailable):
    """The venue has taken the request, and is not done with it. Asking again is all that it needs."""


class ClusterUnavailable(GolemError):
    """Temporal is not running, or does not answer."""


class ReasonerUnavailable(PortFailure):
    """The reasoner gave no usable answer, so the Golem carries on by its rules alone."""


class HistoryLoading(GolemError):
    """A command needs past candles that the market cannot give yet. It changed nothing, and stays in the inbox."""


class StrategyFault(PortFailure):
    """The owner's strategy raised, hung or cannot be saved. The message holds the traceback."""
