"""Writes Jazzer harnesses for the public parsing methods of a Java library, with no model."""
