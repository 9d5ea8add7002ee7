"""Makes challenges: the demo, and that of a user's repository (`crs init`)."""
