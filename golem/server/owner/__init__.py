"""The owner's routes, under /api/v1."""
