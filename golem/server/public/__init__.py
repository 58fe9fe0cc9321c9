"""What anyone may read, under /v1."""
