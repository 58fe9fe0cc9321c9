"""A Golem among its siblings: what it tells them, and how little it believes of what they tell it."""
