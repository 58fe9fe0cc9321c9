"""What this package adds to the server."""

from golem.server.parts import Part

PART = Part()
