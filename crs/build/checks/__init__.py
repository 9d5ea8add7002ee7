"""Checks that a challenge and its harnesses are fit to be fuzzed."""
