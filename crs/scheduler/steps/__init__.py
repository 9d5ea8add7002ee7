"""What each workflow does: read the store, call a stage, and store its result."""
