"""Incremental builds: record a full build's commands, and rerun those that a change affects."""
