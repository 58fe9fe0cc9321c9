"""Telegram, Discord and the webhook: alerts out, and commands in."""
