"""The files that an owner brings or takes away."""
