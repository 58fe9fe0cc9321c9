"""The HTTP server: REST, live events, the dashboard and chat. Its routes are thin, and call `control`."""
