"""Which lines a linked harness holds, and which of them its call graph can reach."""
