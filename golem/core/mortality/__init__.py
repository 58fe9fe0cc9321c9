"""The three clocks (credit, fitness, chance) and the vitality they add up to."""
