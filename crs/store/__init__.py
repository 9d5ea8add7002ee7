"""Durable state: records in SQL, and files named by their hash."""
