"""A home's devnet. Asking whether one runs is cheap; starting and stopping import the stack, and do so late."""

from collections.abc import Callable

from golem.control.devnet.records import Devnet, Stopped, running
from golem.control.settings import Settings
from golem.venues.devnet.deployment import USUAL_PRICE

__all__ = ["Devnet", "Stopped", "running", "start", "stop"]


def start(settings: Settings, price: float = USUAL_PRICE, say: Callable[[str], None] | None = None) -> Devnet:
    """In a process of its own. It returns once that is ready, and leaves one that runs already as it is."""
    from golem.control.devnet import switching

    return running(settings) or switching.start(settings, price, say)


def stop(settings: Settings) -> Stopped:
    from golem.control.devnet import switching

    return switching.stop(settings)
