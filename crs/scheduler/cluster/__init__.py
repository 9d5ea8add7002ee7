"""A worker of a cluster: its roles, heartbeat and health check."""
