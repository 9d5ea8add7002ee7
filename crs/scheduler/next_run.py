"""Beginning another run in an output folder that holds one."""

import re
from collections.abc import Mapping
from urllib.parse import quote

import structlog

from crs.challenge.challenge import Challenge
from crs.domain import FindingStatus, InputState, Run
from crs.findings import carry_over
from crs.report.finding_details import CHALLENGE_INFO, FINDING_DETAILS, ChallengeInfo
from crs.report.writer import remove_result
from crs.store.output_folder import OutputFolder
from crs.store.records import Records, Store

log = structlog.get_logger()

_UNSETTLED = (InputState.NEW, InputState.UNREPRODUCED, InputState.SAME_STACK)


def begin_next_run(store: Store, folder: OutputFolder, challenge: Challenge, new: Run) -> None:
    """If the stored run is of an earlier state of this project, or is a repository's and over."""
    with store.read() as records:
        old = records.run.get()
    # An outside server keeps what it was sent, and knows one head.
    if not (old and old.embedded_judge and new.embedded_judge and _is_related(old, new, challenge)):
        return
    rebuilt = new.repository and old.fingerprint != new.fingerprint
    if old.heads != new.heads or rebuilt:
        _move_on(store, folder, challenge, old, new)
    elif new.repository and old.status in ("finished", "incomplete"):
        with store.write() as records:
            _search_again(records, old)
    for key, harness in challenge.project.harnesses.items():
        _move_corpus(folder, _absent(harness.name), key)
    with store.write() as records:
        if carried := records.carried.get():
            records.carried.put(carry_over.dated(carried, challenge))


def _is_related(old: Run, new: Run, challenge: Challenge) -> bool:
    if new.repository and (old.repository == new.repository or {*old.roots} & {*new.roots}):
        return True
    if (old.cp_name, old.heads.keys()) != (new.cp_name, new.heads.keys()):
        return False
    known = (challenge.sources[name].git.resolve(head) for name, head in old.heads.items())
    return bool({*old.roots} & {*new.roots}) or all(known)


def _search_again(records: Records, old: Run) -> None:
    """The head is the same, so all that was proved still holds."""
    records.run.put(old.replace(status="running", seconds_before=old.seconds))
    for finding in records.findings.where():
        records.findings.put(finding.replace(status=FindingStatus.STILL_OPEN))


def _move_on(store: Store, folder: OutputFolder, challenge: Challenge, old: Run, new: Run) -> None:
    """Only the findings and the corpus outlast a head. A kill at any point loses neither."""
    for file in folder.state.glob("workflows.sqlite*"):
        file.unlink()
    with store.write() as records:
        names = records.slot(CHALLENGE_INFO).get_or_empty().harnesses
        ids = _new_ids(names, challenge)
        _keep_unsettled(records, store, folder)
        # Until the new ids are on record, a corpus goes by its harness's name.
        for key, name in names.items():
            if ids[key] != key:
                _move_corpus(folder, key, _absent(name))
        carried = carry_over.set_aside(records, old, ids)
        searched = any(stats.executions for stats in records.fuzz_stats.where())
        searched &= old.status in ("finished", "incomplete")
        dismissed = records.dismissed.get_or_empty()
        records.clear(keep=[FINDING_DETAILS.of(key) for key in carried.by_id])
        records.carried.put(carried)
        records.dismissed.put(dismissed)
        records.slot(CHALLENGE_INFO).put(ChallengeInfo.of(challenge, folder.root))
        fresh = old.heads if searched and old.heads != new.heads else old.since
        records.run.put(new.replace(since=fresh))
    # The carried findings are the only records left that name any.
    store.blobs.drop(store.blobs.names() - {*re.findall("[0-9a-f]{64}", carried.model_dump_json())})
    for stale in (folder.root / "triage.json", *folder.root.glob("combined/**/*")):
        remove_result(stale)
    log.info("going on from an earlier run", known_findings=len(carried.by_id))


def _new_ids(names: Mapping[str, str], challenge: Challenge) -> dict[str, str]:
    """Ids are numbers, and shift as harnesses come and go. One that is gone goes by its name."""
    now = {harness.name: key for key, harness in challenge.project.harnesses.items()}
    returned = {_absent(name): key for name, key in now.items()}
    return returned | {key: now.get(name, _absent(name)) for key, name in names.items()}


def _absent(name: str) -> str:
    return f"was-{quote(name, safe='')}"


def _keep_unsettled(records: Records, store: Store, folder: OutputFolder) -> None:
    """Crashes that had no verdict yet join the corpus, where the fuzzer meets them again."""
    inputs = (item for state in _UNSETTLED for item in records.inputs.where(state=state))
    for pov in {item.bucket: item.pov for item in inputs}.values():
        folder.corpora([pov.harness])[pov.harness].put(store.blobs.get(pov.blob))


def _move_corpus(folder: OutputFolder, old: str, new: str) -> None:
    """File by file, so that it can be done again after a kill."""
    if old in {path.name for path in folder.state.glob("corpus/*")}:
        source, target = folder.corpora([old, new]).values()
        for path in source.root.iterdir():
            path.replace(target.root / path.name)
        source.root.rmdir()
