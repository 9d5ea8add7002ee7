"""Finding the command that runs a project's tests."""
