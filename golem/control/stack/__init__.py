"""The local stack: the Temporal dev server, a worker and Styx, as processes that Golem starts and watches."""
