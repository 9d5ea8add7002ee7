"""Patches: makers that propose them, one verifier and one policy."""
