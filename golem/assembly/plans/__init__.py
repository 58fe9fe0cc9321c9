"""Each settles one part of what a manifest means. planning.py puts them together."""
