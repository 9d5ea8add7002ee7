"""Fixes for a use after free and a double free."""
