"""The local stack: the Temporal dev server and a worker, as processes that Golem starts and watches."""
