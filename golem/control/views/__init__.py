"""What an owner is shown of a lineage, put together from its records."""
