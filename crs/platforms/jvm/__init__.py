"""Jazzer. The classes in `driver/` run inside its JVM, between it and the harness."""
