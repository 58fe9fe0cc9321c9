"""SQL is the truth: the tables, their migrations, and the journal that a durable life commits to."""
