"""The courier: a chore of every worker, and all of a Golem that talks to Styx."""
