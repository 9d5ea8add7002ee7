"""A toy platform: Bash scripts, whose sanitizer is `set -u`."""
