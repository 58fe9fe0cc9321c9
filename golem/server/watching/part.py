"""What this package adds to the server."""

from golem.server.parts import Part
from golem.server.watching import exporting, metrics, telemetry

PART = Part(raw=[exporting.router, metrics.router], running=telemetry.running)
