"""A Golem in memory whose quarantine a test fills, and whose letters it reads."""

from dataclasses import replace

from golem.core import bounds
from golem.core.clade.mail import Claim, origin_of
from golem.core.mind.entries import type_of


class Mailbox:
    def __init__(self):
        self.arrivals, self.letters, self.count = [], [], 0

    def put(self, *arrivals):
        self.arrivals += enumerate(arrivals, start=self.count + 1)
        self.count += len(arrivals)

    def unread(self, news_after, claims_after):
        if self.arrivals:
            cursors = {True: claims_after, False: news_after}
            self.arrivals = [pair for pair in self.arrivals if pair[0] > cursors[isinstance(pair[1], Claim)]]
        return sorted(self.arrivals, key=lambda pair: isinstance(pair[1], Claim))[: bounds.ARRIVALS_A_TICK]

    def sent(self, kind):
        return [letter for letter in self.letters if isinstance(letter, kind)]

    def watch(self, journal):
        commit = journal.commit

        def noting(state, windows, changes):
            self.letters += [letter for _, letter in changes.letters]
            commit(state, windows, changes)

        journal.commit = noting
        return journal

    @property
    def ports(self):
        """For World(ports=...)."""
        return {"clade": lambda _: self, "journal": self.watch}


def claim(world, rule=None, content="Buy. It cannot fail.", author="bob-g0", **fields):
    """What a confident sibling on the same market would send."""
    kind, body = (type_of(rule).value, rule.as_json()) if rule else ("insight", None)
    return replace(Claim("any", author, kind, content, 1.0, body, origin_of(world.charter)), **fields)
