"""The Linux kernel, fuzzed through a harness in a QEMU guest."""
