"""A stand-in for GitHub's runner, which follows `action.yml` and keeps caches as tar files."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import yaml

CHECKOUT = Path(__file__).parents[2]
ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
MERGE_REF = "refs/pull/1/merge"


def git(folder, *args):
    return subprocess.check_output(["git", "-C", folder, *args], text=True).strip()


class Runner:
    """Each job starts on an empty machine, with a checkout one commit deep."""

    def __init__(self, folder, origin, *, private=False):
        self.origin, self.private = origin, private
        self.machine, self.store = folder / "machine", folder / "caches"
        self.workspace, self.temp = self.machine / "word", self.machine / "temp"
        self.store.mkdir()
        self.caches, self.runs, self.code_scanning = [], 0, True

    def job(self, event="pull_request", *, until=None, after_checkout=None, **given):
        shutil.rmtree(self.machine, ignore_errors=True)
        self.temp.mkdir(parents=True)
        self.runs += 1
        self._check_out(MERGE_REF if event == "pull_request" else "main")
        if after_checkout:
            after_checkout()
        inputs = {name: each["default"] for name, each in ACTION["inputs"].items()}
        inputs |= {name.replace("_", "-"): value for name, value in given.items()}
        self.values = {f"inputs.{name}": value for name, value in inputs.items()}
        self.values["toJSON(inputs)"] = json.dumps(inputs)
        self.result = SimpleNamespace(code=0, log="", sarif=None, artifact={}, values=self.values)
        env = self._environment(event)
        # The first step installs what these tests already run in.
        for step in ACTION["runs"]["steps"][1:]:
            if self._holds(step.get("if")):
                self._step(step, env)
            if self.result.code or (until and step.get("id") == until):
                break
        self.result.summary = (self.temp / "summary").read_text()
        return self.result

    def _check_out(self, ref):
        git(self.machine, "init", "-q", self.workspace)
        git(self.workspace, "remote", "add", "origin", self.origin.path.as_uri())
        git(self.workspace, "fetch", "-q", "--no-tags", "--depth=1", "origin", ref)
        git(self.workspace, "checkout", "-q", "FETCH_HEAD")

    def _environment(self, event):
        payload = {"repository": {"private": self.private}}
        payload |= {"pull_request": {"number": 1}} if event == "pull_request" else {}
        (self.temp / "event").write_text(json.dumps(payload))
        (self.temp / "summary").touch()
        return os.environ | {
            "GITHUB_ACTION_PATH": str(CHECKOUT),
            "GITHUB_BASE_REF": "main" if event == "pull_request" else "",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(self.temp / "event"),
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_RUN_ID": str(self.runs),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_ARCH": "X64",
            "RUNNER_TEMP": str(self.temp),
        }

    def _holds(self, condition):
        if not condition:
            return True
        name, operator, value = re.fullmatch(r"(\S+) ([=!]=) '(.*)'", condition).groups()
        return (self.values.get(name, "") == value) == (operator == "==")

    def _expanded(self, mapping):
        return {
            key: re.sub(r"\$\{\{ (.*?) \}\}", lambda m: self.values.get(m[1], ""), str(value))
            for key, value in mapping.items()
        }

    def _step(self, step, env):
        if "uses" in step:
            name = step["uses"].partition("@")[0].rpartition("/")[2].replace("-", "_")
            outputs = getattr(self, f"_{name}")(self._expanded(step["with"])) or {}
        else:
            (self.temp / "output").write_text("")
            done = subprocess.run(
                ["bash", "-eo", "pipefail", "-c", step["run"]],
                env=env | self._expanded(step["env"]),
                cwd=self.workspace,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            assert "Traceback" not in done.stdout, done.stdout
            self.result.code, self.result.log = done.returncode, self.result.log + done.stdout
            found = re.findall(r"(?s)(\S+)<<(\w+)\n(.*?)\n\2\n", (self.temp / "output").read_text())
            outputs = {f"outputs.{name}": value for name, _, value in found}
        self.values |= {f"steps.{step.get('id')}.{key}": value for key, value in outputs.items()}

    def _restore(self, given):
        for prefix in (given["key"], *given["restore-keys"].splitlines()):
            for key, paths in reversed(self.caches):
                if key.startswith(prefix) and paths == given["path"]:
                    subprocess.check_call(["tar", "-xf", self.store / key, "-C", self.machine])
                    return {"outputs.cache-matched-key": key}
        return None

    def _save(self, given):
        paths = [Path(path) for path in given["path"].splitlines()]
        names = [path.relative_to(self.machine) for path in paths if path.exists()]
        archive = self.store / given["key"]
        subprocess.check_call(["tar", "--posix", "-cf", archive, "-C", self.machine, *names])
        self.caches.append((given["key"], given["path"]))

    def _upload_artifact(self, given):
        root = Path(given["path"])
        files = (file for file in root.rglob("*") if file.is_file())
        self.result.artifact = {str(file.relative_to(root)): file.read_bytes() for file in files}

    def _upload_sarif(self, given):
        (self.result.sarif,) = json.loads(Path(given["sarif_file"]).read_text())["runs"]
        commit = git(given["checkout_path"], "rev-parse", "HEAD")
        assert commit == git(self.workspace, "rev-parse", "HEAD")
        return {"outcome": "success" if self.code_scanning else "failure"}
