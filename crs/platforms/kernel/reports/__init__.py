"""Parsers of the reports on a kernel's console."""

from crs.platforms.kernel.reports import kasan, kfence, oops

PARSERS = (kasan.PARSER, kfence.PARSER, oops.OOPS, oops.UBSAN)
