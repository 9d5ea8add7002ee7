"""Scoring and measuring a stored run, for `crs score`."""
