"""Workspaces, recorded commands, incremental builds and the cache."""
