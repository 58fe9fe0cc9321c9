"""What a Golem thinks with."""
