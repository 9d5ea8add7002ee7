"""The kernel benchmark: `python -m bench.kernel`."""
