"""A seeded simulator that runs the real steps and store through every kind of fault. A seed reproduces its run."""
