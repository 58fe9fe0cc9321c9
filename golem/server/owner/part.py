"""What this package adds to the server."""

from golem.server.owner import history, learning, looking
from golem.server.parts import Part

PART = Part(routes=(looking.ROUTES, history.ROUTES, learning.ROUTES))
