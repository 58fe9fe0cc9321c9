"""Putting a Golem together: from a manifest to a charter, and from a charter to a life with its ports."""
