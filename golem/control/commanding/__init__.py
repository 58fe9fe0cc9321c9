"""Telling a living Golem what to do: through its inbox, or in this process when nothing else runs."""
