"""Keeping a home sound: backups, checks, and starting again what has stopped."""
