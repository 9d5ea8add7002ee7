"""Which access overran a buffer, and how large that buffer is."""
