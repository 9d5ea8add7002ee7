"""Building a Linux kernel challenge, and reading what its guests print."""
