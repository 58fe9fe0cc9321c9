"""The dashboard: static files that call the owner's routes."""
