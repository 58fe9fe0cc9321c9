"""Opt-in telemetry: six milestones, under a pseudonym and with no exact amount."""
