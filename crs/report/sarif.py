"""The findings as SARIF 2.1.0, in the form that GitHub code scanning takes."""

import hashlib
import json
import re
from collections import Counter
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from crs.code.diff import BadDiff, Hunk, read_diff
from crs.code.text import encode, squeeze
from crs.domain import FindingStatus, Patch
from crs.report.disclosure import is_public
from crs.report.finding_details import SourceFrame, SourceTrace
from crs.report.run_view import FindingView, RunView

Json = dict[str, Any]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# These stop a program or use up its resources, and corrupt nothing.
_DENIALS = {f"CWE-{number}" for number in (369, 400, 401, 476, 674, 789, 835)}
_BASELINE = {
    FindingStatus.NEW: "new",
    FindingStatus.BACK_AGAIN: "new",
    FindingStatus.STILL_OPEN: "unchanged",
    FindingStatus.FIXED: "absent",
}


def as_sarif(view: RunView, *, closed: bool = False, public: bool = False) -> str:
    """Code scanning raises an alert for every result, even a suppressed or an absent one. So the
    dismissed and fixed findings are there only if `closed`.
    """
    listed = [
        shown
        for shown in [*view.findings, *view.fixed]
        if closed or not (shown.fixed or shown.reported.dismissed is not None)
        if not public or is_public(shown.reported, view.report)
    ]
    rules = {_rule_id(shown): _rule(shown) for shown in listed}
    fingerprints = _fingerprints(view)
    roots = {
        _base(name): {"description": _message(f"The repository {name}, at commit {sha}.")}
        for name, sha in view.report.heads.items()
    }
    run = {
        "tool": {"driver": {"name": "crs", "version": version("crs"), "rules": [*rules.values()]}},
        "automationDetails": {"id": f"crs/{_slug(view.report.cp_name)}/"},
        "invocations": [_invocation(view, public)],
        "originalUriBaseIds": roots,
        "results": [
            _result(shown, _site(shown, view), [*rules], fingerprints[shown.reported.id])
            for shown in listed
        ],
        "properties": {"status": view.report.status, "heads": view.report.heads},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _fingerprints(view: RunView) -> dict[str, str]:
    """What tells one alert from another, by finding. It must be the same on every branch and in a
    new output folder, so it has no line number or commit, and an id only to break a tie.
    """
    identities: dict[str, tuple[str, ...]] = {}
    # With the fixed ones, so that a bug never inherits the alert of its twin.
    for shown in view.overview:
        site, frames = _site(shown, view), shown.details.traces[0].frames
        callers = frames[frames.index(site) + 1 :] if site in frames else ()
        # One helper, such as a copying function, may be the site of many bugs.
        caller = callers[0].function if callers else ""
        line = squeeze(site.lines[site.line - site.first]) if site.lines else ""
        identities[shown.reported.id] = (_rule_id(shown), site.path, site.function, line, caller)
    counts = Counter(identities.values())
    return {
        key: _digest((*identity, key) if counts[identity] > 1 else identity)
        for key, identity in identities.items()
    }


def _digest(identity: tuple[str, ...]) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16] + ":1"


def _site(shown: FindingView, view: RunView) -> SourceFrame:
    """Code scanning refuses a result that names no file, and shows only a repository's files."""
    site, function = shown.details.site, shown.reported.function
    if site and site.source:
        return site
    if harness := view.challenge_info.harness_files.get(shown.reported.harness):
        return SourceFrame(function=function, source=harness.source, path=harness.path, line=1)
    if view.run.repository:
        return SourceFrame(function=function, path="crs.toml", line=1)
    if site and site.path:
        return site
    return SourceFrame(function=function, path="project.yaml", line=1)


def _invocation(view: RunView, public: bool) -> Json:
    gaps = [{"level": "error", "message": _message(gap)} for gap in view.report.gaps]
    notifications = {"toolExecutionNotifications": gaps} if gaps and not public else {}
    return {"executionSuccessful": view.report.status == "finished", **notifications}


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower()).strip("-")[:100] or "unnamed"


def _base(source: str) -> str:
    return f"SRC_{source}"


def _message(text: str) -> Json:
    """In a message, brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", text))}


def _rule_id(shown: FindingView) -> str:
    return f"{_slug(shown.finding.crash.tool)}/{_slug(shown.finding.crash.kind)}"


def _rule(shown: FindingView) -> Json:
    crash = shown.finding.crash
    tags = ["security", *([f"external/cwe/{shown.cwe.lower()}"] if shown.cwe else [])]
    mild = shown.cwe is None or shown.cwe in _DENIALS
    return {
        "id": _rule_id(shown),
        "name": _slug(crash.kind).title().replace("-", ""),
        "shortDescription": _message(crash.title[:200]),
        "fullDescription": _message(f"An input makes {crash.tool} report {crash.kind[:200]}."),
        "help": _message(
            "The run's report.html has the input, the sanitizer's report, the commit that "
            "introduced the bug and any verified patch. `crs replay` runs the input again."
        ),
        "defaultConfiguration": {"level": "error"},
        "properties": {
            "tags": tags,
            "precision": "very-high",
            "security-severity": "5.0" if mild else "8.0",
        },
    }


def _result(shown: FindingView, site: SourceFrame, rules: list[str], fingerprint: str) -> Json:
    reported, details, patch = shown.reported, shown.details, shown.finding.patch
    sentences = [f"{reported.title}{f': {shown.access}' if shown.access else ''}."]
    if reported.commit:
        subject = f' ("{details.commit.subject}")' if details.commit else ""
        sentences.append(f"It came in with commit {reported.commit[:12]}{subject}.")
    if reported.reproduction:
        inputs = reported.reproduction.sequence or reported.pov
        sentences.append(f"It was seen in the harness {shown.harness}, with {inputs}.")
        sentences.append(f"It is unsteady: {shown.finding.blame.note}.")
    else:
        sentences.append(f"The input {reported.pov} shows it in the harness {shown.harness}.")
    if shown.short_input:
        sentences.append(f'In base64, the input is "{shown.short_input}".')
    if verified := reported.patch_state == "verified":
        sentences.append(f"{reported.patch} is a verified patch.")
    elif shown.patch:
        sentences.append(
            f"{reported.patch} is not to be applied as it is ({reported.patch_state})."
        )
    traces = [trace for trace in details.traces if trace.frames]
    result = {
        "ruleId": _rule_id(shown),
        "ruleIndex": rules.index(_rule_id(shown)),
        "level": "error",
        "message": _message(" ".join(sentences)),
        "locations": [_location(site)],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "baselineState": _BASELINE[reported.status],
        "suppressions": [
            {"kind": "external", "status": "accepted", "justification": reason}
            for reason in [reported.dismissed]
            if reason is not None
        ],
        "stacks": [
            {"message": _message(t.title), "frames": [{"location": _location(s)} for s in t.frames]}
            for t in traces
        ],
        # Code scanning shows these and not the stacks.
        "codeFlows": [_flow(trace) for trace in traces if any(s.source for s in trace.frames)],
        "relatedLocations": [
            {"id": number, **_location(frame), "message": _message(trace.title)}
            for number, trace in enumerate(details.traces[1:], 1)
            for frame in [frame for frame in trace.frames if frame.source][:1]
        ],
        "fixes": _fixes(patch) if patch and verified else [],
        "properties": {
            "finding": reported.id,
            "commit": reported.commit,
            "harness": shown.harness,
            "pov": reported.pov,
            "patch": reported.patch,
            "patchState": reported.patch_state,
            "patchChecks": reported.patch_checks,
            "patchResults": [check.model_dump(mode="json") for check in reported.patch_results],
        },
    }
    return {key: value for key, value in result.items() if value != []}


def _artifact(source: str | None, path: str) -> Json:
    uri = {"uri": quote(encode(path.lstrip("/")))}
    return {**uri, "uriBaseId": _base(source)} if source else uri


def _location(frame: SourceFrame) -> Json:
    location: Json = {}
    if frame.path:
        physical: Json = {"artifactLocation": _artifact(frame.source, frame.path)}
        if frame.line > 0:
            physical["region"] = {"startLine": frame.line}
        if frame.lines:
            physical["region"]["snippet"] = {"text": frame.lines[frame.line - frame.first]}
        location["physicalLocation"] = physical
    if frame.function:
        location["logicalLocations"] = [{"fullyQualifiedName": frame.function, "kind": "function"}]
    return location


def _flow(trace: SourceTrace) -> Json:
    """From the outermost call inwards."""
    steps = [
        {"location": {**_location(frame), "message": _message(frame.function or frame.path)}}
        for frame in reversed(trace.frames)
        if frame.source
    ]
    return {"message": _message(trace.title), "threadFlows": [{"locations": steps}]}


def _fixes(patch: Patch) -> list[Json]:
    """A fix can only edit files, so a patch that adds, removes or renames one has none."""
    try:
        files = read_diff(patch.diff)
    except BadDiff:
        return []
    changes = [
        {
            "artifactLocation": _artifact(patch.source, file.old_path),
            "replacements": [_replacement(hunk) for hunk in file.hunks],
        }
        for file in files
        if file.old_path and file.old_path == file.new_path and file.hunks
    ]
    if not changes or len(changes) < len(files):
        return []
    return [{"description": _message(patch.why or "A verified patch."), "artifactChanges": changes}]


def _replacement(hunk: Hunk) -> Json:
    lines = hunk.old_lines
    region = {"startLine": lines.start, "startColumn": 1, "endLine": lines.stop, "endColumn": 1}
    return {"deletedRegion": region, "insertedContent": {"text": "".join(hunk.added)}}
