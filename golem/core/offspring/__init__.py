"""What a Golem spawns and pays for: replicants, which try another strategy, and phages, which test one belief."""
