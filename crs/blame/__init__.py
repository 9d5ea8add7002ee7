"""From an input that crashes the head to the commit that brought the bug in."""
