"""Replays: running an input on a harness, and reading the outcome."""
