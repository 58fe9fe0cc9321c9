"""A second kind of evidence for a balance: the logs that whoever changed it left behind."""

from typing import Protocol, runtime_checkable


@runtime_checkable
class Witness(Protocol):
    def bears_out(self, asset: str, amount: int, token_id: int | None, blocks: range) -> bool:
        """Whether transactions other than the Golem's moved that much in these blocks: in, or out if negative.

        Raises VenueUnavailable if the node will not say.
        """
