"""Source code as data: functions, tokens and diffs."""
