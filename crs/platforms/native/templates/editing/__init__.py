"""Writing C into a function: statements in its style, comparisons, guards and exits."""
