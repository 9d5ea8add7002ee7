"""The benchmark of real bugs: Debian's security patches, reversed."""
