"""Making challenges."""
