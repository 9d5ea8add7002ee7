"""Writing Java into a file: statements in its style, guards, escapes, helpers and imports."""
