"""The service. SQL is the truth, and every function that reads an owner's rows takes the caller."""
