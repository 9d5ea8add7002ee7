"""Ranking commits by how likely each is to have brought in a bug."""
