"""Where a challenge's code runs: under bubblewrap, or in its Docker image."""
