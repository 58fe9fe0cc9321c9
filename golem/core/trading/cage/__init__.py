"""The policy cage: deterministic limits that every entry passes, and that only the owner can change."""
