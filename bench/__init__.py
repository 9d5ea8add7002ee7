"""Benchmark challenges made from real projects."""
