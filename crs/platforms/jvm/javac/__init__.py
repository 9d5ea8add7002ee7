"""Incremental Java builds: recompile the changed files, and put their classes into the jars."""
