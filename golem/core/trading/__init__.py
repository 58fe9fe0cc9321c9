"""From a strategy's intent, through the cage, to a booked fill."""
