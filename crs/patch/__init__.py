"""Patches: generators that propose them, a verifier, and the search that picks the best."""
