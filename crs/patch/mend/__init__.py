"""The maker that reads a report and the code, and proposes a maintainer's small fixes."""

from crs.patch.mend.maker import Mend

__all__ = ["Mend"]
