"""Builds a challenge, and runs inputs and tests on the builds. `manager` is the way in."""
