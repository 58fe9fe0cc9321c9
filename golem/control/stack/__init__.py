"""The local stack: the Temporal dev server, a worker, the API and Styx, as processes that Golem starts and watches."""
