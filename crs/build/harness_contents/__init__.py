"""Finds which source files were compiled into each harness."""
