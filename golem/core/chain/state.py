"""What a lineage remembers of its chain. It passes to a successor whole."""

from dataclasses import dataclass, field

from golem.core.chain.news import Standing


@dataclass(slots=True)
class Doubt:
    """A difference between the account and the books, which no log has borne out so far."""

    gaps: dict[str, int]
    since_s: int
    looks: int = 1
    agreed_block: int | None = None  # the last at which there was no difference
    told: bool = False


@dataclass(slots=True)
class ChainState:
    heard: int = 0  # the number of the last piece of news
    gas_wei: int = 0  # what the ledger has in the gas tank
    aside: dict[str, int] = field(default_factory=dict)  # what else the account held at the last look: the owner's own
    block: int | None = None  # of that look
    doubt: Doubt | None = None
    standing: Standing = field(default_factory=Standing)
    usurped: bool = False  # somebody else has used its key, and it has yet to pause for that
    sweeping: bool = False  # its own wallet is being emptied, so from now on it rightly holds less than the books
    handed_back: bool = False
