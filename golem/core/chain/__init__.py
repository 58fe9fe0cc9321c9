"""What the rules need to know of a chain: its terms, what it reports, and keeping the books in step with it."""
