"""What the templates of every language share: trees, changes, fixes and their diffs."""
