"""What an owner does on a chain: choosing it, setting an account up, granting, revoking and auditing."""
