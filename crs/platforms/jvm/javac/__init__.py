"""Incremental Java builds: recompile the changed files, and put their classes into the jars."""

from crs.platforms.jvm.javac.rebuild import recompile

__all__ = ["recompile"]
