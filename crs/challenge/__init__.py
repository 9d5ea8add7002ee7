"""A challenge: its description, its history, and safe places to build and run it."""
