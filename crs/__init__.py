"""A cyber reasoning system: finds, proves, blames and patches bugs."""
