"""What the fuzzers start from, and which harness gets the next core."""
