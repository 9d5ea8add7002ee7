"""The arithmetic of the scoring schemes."""
