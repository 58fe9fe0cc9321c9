"""The local stack as a service of the user's systemd or launchd."""
