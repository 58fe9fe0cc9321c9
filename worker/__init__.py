"""The process that runs Golems: python -m worker."""
