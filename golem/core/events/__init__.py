"""Events: typed facts that commit with the change they report, and can say themselves in plain words."""
