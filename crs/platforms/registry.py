"""The platforms. A new one is a folder beside this file, and its name in `_FOLDERS`."""

from importlib import import_module

from crs.challenge.project import Project
from crs.code.languages import Languages
from crs.errors import BadInput
from crs.platforms.platform import Platform

# The first to claim a project has it, and a kernel's language is C too.
_FOLDERS = ("jvm", "kernel", "native")

PLATFORMS: list[Platform] = [
    import_module(f"{__package__}.{f}.platform").PLATFORM for f in _FOLDERS
]
LANGUAGES = Languages(language for platform in PLATFORMS for language in platform.languages)


def platform_of(project: Project) -> Platform:
    for platform in PLATFORMS:
        if platform.claims(project):
            return platform
    known = sorted({name for platform in PLATFORMS for name in platform.project_languages})
    raise BadInput(
        f"project.yaml gives the language as {project.language!r}; "
        f"this release works on {', '.join(known)}"
    )
