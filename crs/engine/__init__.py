"""Fuzzing a built harness. One module an engine, behind `protocol.Engine`."""
