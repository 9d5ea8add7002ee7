"""A challenge: its description and its history."""
