"""Inputs written by a model: for a suspect commit, and as seeds for a harness."""
