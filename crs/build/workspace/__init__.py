"""A copy of the challenge in which commands run, and what is mounted beside it."""
