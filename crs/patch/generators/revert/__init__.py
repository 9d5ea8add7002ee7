"""Patches that revert the smallest part of the guilty commit that fixes the bug."""
