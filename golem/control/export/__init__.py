"""A year of a lineage's money, for a tax tool."""
