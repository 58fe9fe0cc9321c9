"""From a request in plain words to a manifest that its owner can check."""
