"""The jobs of a CI file, as shell scripts for Linux.

The services differ in little that matters here: a job has `steps`, each in a shell of its own, or
phases such as `before_script` and `script` that share one.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import yaml

from crs.scaffold.init.project_tests.shell import offline

CI_FILE = re.compile(
    r"(\.github/workflows/[^/]+|\.circleci/config|\.(gitlab-ci|travis|cirrus|drone)"
    r"|\.?appveyor|\.?azure-pipelines)\.ya?ml"
)
_FOREIGN = re.compile(r"(?i)windows|mac-?os|osx|msvc|mingw|msys|cygwin|visual studio")
_MACHINE = ("runs-on", "os", "image", "pool", "executor")
_PHASES = ("before_install", "install", "before_build", "before_script")
_NOT_RUN = re.compile(r"after_|on_|deploy|populate|fingerprint")
# The build has its own compiler and search path.
_OURS = re.compile(r"CC|CXX|PATH|HOME|SRC|OUT|WORK|TREE|JOBS")
_ROOTS = ("GITHUB_WORKSPACE", "TRAVIS_BUILD_DIR", "CI_PROJECT_DIR", "CIRRUS_WORKING_DIR")
_SERVICE = dict.fromkeys((*_ROOTS, "APPVEYOR_BUILD_FOLDER"), "$TREE")
_SERVICE |= {"TRAVIS_OS_NAME": "linux", "RUNNER_OS": "Linux", "RUNNER_TEMP": "/tmp"}
_SERVICE |= dict.fromkeys(("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT"), "/dev/null")
_CONTEXT = {"github.workspace": "${TREE}", "runner.workspace": "${TREE}"}
_CONTEXT |= {"runner.temp": "/tmp", "runner.os": "Linux"}
# Aliases let a small file stand for a huge one.
_DEEPEST, _WIDEST, _MOST_JOBS = 3, 60, 200

Node = Mapping[str, Any]


def jobs(text: str) -> list[str]:
    """A file that is not valid YAML has none, as its service would not run it either."""
    try:
        root = _mapping(yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return []
    # AppVeyor's machines run Windows unless the file says otherwise.
    if root.keys() & {"build_script", "test_script"} and not re.search(r"(?i)ubuntu|\bsh:", text):
        return []
    inherited = {k: v for k, v in _mapping(root.get("default")).items() if k in _PHASES}
    return list(filter(None, islice(_jobs(root, root, inherited, {}, 0), _MOST_JOBS)))


def _mapping(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {}
    merged = {k: v for base in _list(value.get("<<")) for k, v in _plain(base).items()}
    return {k: v for k, v in (merged | value).items() if k != "<<"}


def _plain(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value[:_WIDEST] if isinstance(value, list) else [value] if value else []


def _texts(value: object) -> list[str]:
    return [each for item in _list(value) for each in _list(item) if isinstance(each, str)]


def _jobs(root: Node, node: Node, phases: Node, env: dict[str, str], depth: int) -> Iterator[str]:
    for base in _texts(node.get("extends")):
        node = {**_mapping(root.get(base)), **node}
    context = _CONTEXT | _matrix(_mapping(_mapping(node.get("strategy")).get("matrix")))
    machines = [_fill(name, context) for key in _MACHINE for name in _texts(node.get(key))]
    foreign = bool(machines) and all(map(_FOREIGN.search, machines))
    foreign |= any(re.fullmatch(r"(windows|macos)_\w+|macos", key) for key in node)
    env = env | _variables(node)
    own = {k: v for k, v in node.items() if k in _PHASES or k.endswith("script")}
    phases = {**phases, **{k: v for k, v in own.items() if not _NOT_RUN.match(k)}}
    if "steps" in node:
        yield "" if foreign else _script(_steps(node, context), env, context)
        return
    yield _script(_lines(phases), env, context) if own and not foreign else ""
    for key, value in node.items() if depth < _DEEPEST else ():
        if key not in own and not key.startswith("."):
            for child in filter(None, map(_mapping, _list(value))):
                yield from _jobs(root, child, phases, env, depth + 1)


def _matrix(matrix: Node) -> dict[str, str]:
    """The first combination for Linux."""

    def flat(name: str, value: object) -> dict[str, str]:
        pairs = {f"{name}.{k}": v for k, v in _mapping(value).items()} or {name: value}
        return {k: v for k, v in pairs.items() if isinstance(v, str)}

    axes: dict[str, str] = {}
    included: dict[str, str] = {}
    for key, values in matrix.items():
        choices = [
            flat("matrix" if key == "include" else f"matrix.{key}", v) for v in _list(values)
        ]
        native = [each for each in choices if not _FOREIGN.search(" ".join(each.values()))]
        if key == "include":
            fitting = (e for e in native if all(axes.get(k, v) == v for k, v in e.items()))
            included = next(fitting, {} if axes else next(iter(choices), {}))
        elif key != "exclude":
            axes |= next(iter(native or choices), {})
    return included | axes


def _variables(node: Node) -> dict[str, str]:
    found: dict[str, object] = {}
    for given in (node.get(key) for key in ("env", "variables", "environment")):
        named = _mapping(given)
        rows = named.get("jobs") or named.get("matrix") or given
        found |= named | _mapping(named.get("global")) | _mapping(next(iter(_list(rows)), None))
        for line in [*_texts(named.get("global")), *_texts(rows)[:1]]:
            pairs = re.findall(r"""(\w+)=("[^"]*"|'[^']*'|\S*)""", line)
            found |= {name: value.strip("\"'") for name, value in pairs}
    return {
        name: value
        for name, value in found.items()
        if isinstance(value, str) and name.isidentifier() and not _OURS.fullmatch(name)
        if name not in ("global", "jobs", "matrix")
    }


def _fill(text: str, context: Mapping[str, str]) -> str:
    """GitHub's `${{ a.b }}`. What only the service knows becomes nothing."""
    return re.sub(r"\$\{\{\s*(.*?)\s*\}\}", lambda match: _value(match[1], context), text)


def _value(expression: str, context: Mapping[str, str]) -> str:
    """As in `a || 'default'` and `a == 'b' && 'then' || 'else'`."""
    for option in expression.split("||"):
        condition, _, name = (part.strip("() ") for part in option.rpartition("&&"))
        value = name.strip("'") if name.startswith("'") else context.get(name, "")
        value = f"${{{name[4:]}}}" if re.fullmatch(r"env\.\w+", name) else value
        if value and _holds(condition, context):
            return value
    return ""


def _holds(condition: str, context: Mapping[str, str]) -> bool:
    """Whether a step's `if` is true on Linux. What cannot be told counts as true."""

    def atom(text: str) -> bool:
        test = re.fullmatch(
            r"(!?)\s*(\w+\()?((?:matrix|runner)\.[\w.-]+)\s*(?:([!=,])=?\s*'?([^')]*)'?)?", text
        )
        if not test:
            return not text.startswith(("failure", "cancelled", "false"))
        negated, call, name, operator, wanted = test.groups("")
        value, wanted = context.get(name, "").lower(), wanted.lower()
        equal = wanted in value if call else value == wanted
        true = (equal != (operator == "!")) if operator else value not in ("", "false")
        return true != bool(negated)

    options = condition.strip().removeprefix("${{").removesuffix("}}").split("||")
    return any(all(atom(part.strip("() \n")) for part in o.split("&&")) for o in options)


def _steps(job: Node, context: Mapping[str, str]) -> Iterator[str]:
    defaults = _mapping(_mapping(job.get("defaults")).get("run"))
    for step in map(_mapping, _list(job["steps"])):
        step = defaults | step | _mapping(step.get("run"))
        keys = ("run", "command", "commands", "script", "bash")
        text = "\n".join(line for key in keys for line in _texts(step.get(key)))
        if not re.match(r"(ba)?sh|/", _fill("".join(_texts(step.get("shell"))), context) or "sh"):
            continue
        if not all(_holds(condition, context) for condition in _texts(step.get("if"))):
            continue
        if text := offline(_fill(text, context)):
            folders = _texts(step.get("working-directory") or step.get("working_directory"))
            before = [*_exports(_variables(step)), *(f"cd {_quoted(name)}" for name in folders)]
            text = "\n".join([*before, _stopping(text)])
            yield text + '\ncd "$TREE"' * bool(re.search(r"\b(cd|pushd) ", text))


def _lines(phases: Node) -> Iterator[str]:
    order = {name: rank for rank, name in enumerate(_PHASES)}
    for key in sorted(phases, key=lambda key: order.get(key, len(order))):
        for item in _list(phases[key]):
            # AppVeyor's lines may name their shell.
            for text in filter(None, map(offline, _texts(_mapping(item).get("sh") or item))):
                yield _stopping(text)
        if key not in order and key.endswith("_script"):
            yield 'cd "$TREE"'


def _stopping(text: str) -> str:
    """A service goes by each step's exit code, while `set -e` overlooks the left side of `&&`."""
    return f"{text} || exit" if re.search(r"&&.*[^&\s]$", text.splitlines()[-1]) else text


def _quoted(value: str) -> str:
    return '"' + re.sub(r'(["`\\])', r"\\\1", value) + '"'


def _exports(env: Mapping[str, str]) -> list[str]:
    return [f"export {name}={_quoted(value)}" for name, value in env.items()]


def _script(parts: Iterator[str], env: Mapping[str, str], context: Mapping[str, str]) -> str:
    if not (body := list(parts)):
        return ""
    text = _fill("\n".join([*_exports(env), *body]), context)
    return "\n".join([*_exports({k: v for k, v in _SERVICE.items() if k in text}), text])
