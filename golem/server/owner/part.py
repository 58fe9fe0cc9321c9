"""What this package adds to the server."""

from golem.server.owner import commanding, creating, history, learning, looking
from golem.server.parts import Part

PART = Part(
    routes=(
        looking.ROUTES,
        history.ROUTES,
        learning.ROUTES,
        commanding.READS,
        commanding.ROUTES,
        creating.READS,
        creating.ROUTES,
    )
)
