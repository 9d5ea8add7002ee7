"""Asking the running program: what tells crashing runs from clean ones, and a fix for that."""
