"""The sources of candidate patches: reverting, templates and a model."""
