"""Sanitizer reports: parsing them, matching them as the server does, and grouping them."""
