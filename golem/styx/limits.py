"""Every size, count and patience that Styx enforces. docs/styx.md explains them."""

from typing import Final

from golem.core.calendar import DAY_S

# One request
BODY_BYTES: Final = 256 * 2**10
SNAPSHOT_BYTES: Final = 4 * 2**20  # the body of a backup
BODY_DEPTH: Final = 32
BODY_WAIT_S: Final = 10
CONTENT_BYTES: Final = 16 * 2**10
RULE_BYTES: Final = 2 * 2**10
LINE_CHARS: Final = 2_000  # an alert, a bloodstain's warning or its excerpt
QUERY_CHARS: Final = 500
RESULTS: Final = 100
PEERS: Final = 200  # those heard from last
GRAVES: Final = 50  # to a page
WARNINGS: Final = 5
CAUSAL_EDGES: Final = 20

# Requests a minute, which may all come at once
GOLEM_RATE: Final = 600
OWNER_RATE: Final = 6_000  # all of an owner's tokens together
STRANGER_RATE: Final = 60  # with no valid token, from one address

# What one owner may keep
GOLEMS: Final = 100_000
TOKENS_PER_GOLEM: Final = 16  # each worker enrols for itself; the oldest token lapses
ENTRIES: Final = 20_000  # the oldest go first, but never a testament
SNAPSHOTS_BYTES: Final = 512 * 2**20
ALERTS: Final = 1_000
PHEROMONES: Final = 500
LETHE_WAITING: Final = 1_000

LETHE_ENTRIES: Final = 50_000
SEARCHED_CHARS: Final = 2_000  # of each entry
CONNECTIONS: Final = 512
KEPT_S: Final = 90 * DAY_S
ALERTS_KEPT_S: Final = 7 * DAY_S

# The client
TIMEOUT_S: Final = 2.0
ANSWER_BYTES: Final = 16 * 2**20
FAILURES_TO_OPEN: Final = 3
PROBE_EVERY_S: Final = 60
