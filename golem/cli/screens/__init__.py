"""What the terminal shows. Each screen leads with the plain word."""
