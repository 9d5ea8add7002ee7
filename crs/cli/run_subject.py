"""The two things that `crs run` takes: a challenge as it is, or a repository to keep one of."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from crs.challenge.project import Project, load_project
from crs.cli import logs
from crs.cli.checklist import print_check
from crs.cli.display import ProgressDisplay
from crs.config import Settings
from crs.domain import Dismissal
from crs.errors import BadInput
from crs.fuzz.user_corpus import UserCorpus
from crs.platforms.registry import platform_of
from crs.report.report_json import Report
from crs.sandbox.host_checks import Check
from crs.scaffold import project_file
from crs.scaffold.choices import Choices, Flags
from crs.scaffold.kept_challenge import KeptChallenge
from crs.scheduler.run import RunOptions, run
from crs.store.output_folder import OutputFolder, claim


def run_challenge(
    request: RunOptions, flags: Flags, corpus: Path | None, out: Path, settings: Settings
) -> Report:
    root = request.challenge
    project = load_project(root)
    if given := replace(flags, harness=None).given():
        raise BadInput(
            f"{given[0]} is for a repository, and {root} is a challenge; give it to `crs init`, "
            "or give the repository to `crs run`"
        )
    harnesses = list(dict.fromkeys(map(project.harness_id, flags.harness or project.harnesses)))
    platform_of(project)
    if corpus and corpus.resolve().is_relative_to(root.resolve()):
        raise BadInput(f"--corpus: {corpus} lies inside the challenge, which is never modified")
    request = replace(request, harnesses=harnesses, corpora=_corpora(corpus, out, settings))
    with claim(out, root) as folder:
        dismissals = (*project_file.read(out).dismissed, *_committed(root, project))
        return _run(replace(request, dismissals=dismissals), folder, settings)


def _committed(root: Path, project: Project) -> list[Dismissal]:
    """The dismissals that came with the repository that `crs init` was given."""
    sources = project.cp_sources if project.made_by_init else ()
    return [each for name in sources for each in project_file.read(root / "src" / name).dismissed]


def run_repository(
    request: RunOptions, flags: Flags, corpus: Path | None, out: Path, settings: Settings
) -> Report:
    repository = request.challenge
    root, place = repository.resolve(), out.resolve()
    if root.is_relative_to(place) or place.is_relative_to(root / ".git"):
        raise BadInput(f"--out: {out} holds files of the repository; choose a folder of its own")
    choices = Choices(repository, flags, corpus)
    with claim(out, None) as folder:
        folder.hide_from_git()
        kept = KeptChallenge(folder.scratch / "challenge", settings, print_check)
        options = choices.options(kept.root, request.jobs)
        corpora = _corpora(choices.corpus, out, settings, choices.may_read)
        logs.configure(lambda line: None)
        cache, spent = folder.scratch / "ccache", list[float]()
        kept.update(
            replace(options, compiler_cache=cache, models=request.models, on_spend=spent.append)
        )
        if models := request.models:
            left = {"llm_budget": models.llm_budget - sum(spent)}
            request = replace(request, models=models.model_copy(update=left))
        _keep(choices, repository)
        request = replace(
            request,
            challenge=kept.root,
            # Working out how to build a project is no part of the search's time.
            started=time.monotonic(),
            harnesses=list(load_project(kept.root).harnesses),
            repository=repository,
            dismissals=choices.kept.dismissed,
            corpora=corpora,
        )
        try:
            return _run(request, folder, settings)
        except BadInput:
            kept.distrust()  # The head may need other flags than the scripts have.
            raise


def _keep(choices: Choices, repository: Path) -> None:
    try:
        if changed := choices.keep():
            file = repository / project_file.NAME
            print_check(
                Check(name="choices", ok=True, detail=f"kept in {file}: {', '.join(changed)}")
            )
    except BadInput as error:
        print_check(Check(name="choices", ok=False, required=False, detail=f"not kept: {error}"))


def _corpora(
    given: Path | None,
    out: Path,
    settings: Settings,
    may_read: Callable[[Path], bool] = lambda _: True,
) -> list[UserCorpus]:
    folders = {"--corpus": given, "CRS_EXTRA_CORPUS": settings.extra_corpus}
    for name, folder in folders.items():
        if folder and out.resolve().is_relative_to(folder.resolve()):
            raise BadInput(f"{name}: {folder} holds the output folder; choose a folder of its own")
    found = [UserCorpus(given, may_read)] if given else []
    return found + ([UserCorpus(settings.extra_corpus)] if settings.extra_corpus else [])


def _run(request: RunOptions, folder: OutputFolder, settings: Settings) -> Report:
    with ProgressDisplay(competing=not request.repository) as display:
        logs.configure(display.line, folder.root / "run.log")
        return run(request, folder, settings, display.progress)
