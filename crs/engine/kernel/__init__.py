"""The engine for a Linux kernel: its harness, in QEMU, under an agent."""
