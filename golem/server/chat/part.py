"""What this package adds to the server."""

from golem.server.chat import interactions, routes
from golem.server.chat.running import running
from golem.server.parts import Part

PART = Part(routes=(routes.reading, routes.changing), raw=(interactions.router,), running=running)
