"""The build systems by name. The command line's help imports this, so it loads nothing."""

from typing import Literal

SystemName = Literal["make", "cmake", "autotools", "meson", "maven", "gradle", "none"]
