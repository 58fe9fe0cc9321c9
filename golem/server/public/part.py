"""What this package adds to the server."""

from golem.server.parts import Part
from golem.server.public import agents, leaderboard, settings, vaults

PART = Part(
    routes=(settings.READING, settings.CHANGING, agents.ROUTES, vaults.ROUTES, leaderboard.ROUTES),
    running=leaderboard.awarding,
)
