"""The one outage that is known to last."""

from golem.core.errors import VenueUnavailable


class ChainGone(VenueUnavailable):
    """A devnet has stopped, and its chain with it. Waiting for it would be in vain."""
