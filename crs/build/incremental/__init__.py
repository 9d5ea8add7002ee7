"""Rebuilding only what a change affects, by replaying the commands of a recorded build."""
