"""What C code means: syntax, types, data flow, and where a crash lies in it."""
