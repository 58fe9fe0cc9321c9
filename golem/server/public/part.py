"""What this package adds to the server."""

from golem.server.parts import Part
from golem.server.public import settings

PART = Part(routes=(settings.READING, settings.CHANGING))
