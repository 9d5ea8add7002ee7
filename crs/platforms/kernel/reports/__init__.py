"""Parsers of the reports on a kernel's console."""
