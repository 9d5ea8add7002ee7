"""The run itself: workflows, queues, the deadline and the share of cores."""
