"""`python -m crs`."""

from crs.cli.app import main

main()
