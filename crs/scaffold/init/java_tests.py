"""A trial run of a Java project's tests, some of which may fail with no patch."""

from dataclasses import dataclass

from crs.build.project_tests.baseline import Baseline
from crs.build.project_tests.run import SuiteRun
from crs.build.project_tests.runner_output import ConsoleParser
from crs.build.project_tests.surefire import find_reports
from crs.process import Completed
from crs.scaffold.init.trial_workspace import TrialWorkspace

# Maven would otherwise stop at the first module with a failure.
_GO_ON = "MAVEN_OPTS=-XX:TieredStopAtLevel=1 -Dmaven.test.failure.ignore=true"


@dataclass(frozen=True)
class JavaTests:
    """They are `usable` if a run could judge a patch by them, as it does with its baseline."""

    done: Completed
    usable: bool
    failed: list[str]


def try_java_tests(trial: TrialWorkspace) -> JavaTests:
    stale = find_reports(trial.root)
    done = trial.test(None, _GO_ON)
    console = ConsoleParser()
    for path, _ in sorted(find_reports(trial.root) - stale):
        console.surefire.read_report(path, trial.root)
    run = SuiteRun(results=console.finish(), code=done.code, ending=done.ending)
    return JavaTests(done, Baseline(run=run).usable, list(run.results.failed))
