"""Asking the project's own clang: syntax trees, types and type checks."""
