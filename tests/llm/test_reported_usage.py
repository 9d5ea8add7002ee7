"""What a user sees of the models: the report, the transcripts and `crs doctor`."""

import json

import pytest

from crs.cli.display import print_results
from crs.domain import Blame, Crash, Finding, Pov, Run
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob
from crs.llm.model_checks import model_checks
from crs.report.writer import ReportWriter
from tests.kit import crs
from tests.llm.helpers import ask
from tests.llm_rig import Error, call, first

RUN = Run(cp_name="x", heads={}, embedded_judge=True, sandbox="local")


def test_the_report_has_costs_by_stage_and_by_finding(llm, store, tmp_path, capsys):
    finding = Finding(
        id="0123abcd",
        pov=Pov(harness="id_1", blob=store.blobs.put(b"x")),
        crash=Crash(tool="t", kind="k"),
        sanitizer="id_1",
        found_at=1,
        blame=Blame(commit="guilty", reason=None),
    )
    with store.write() as records:
        records.findings.put(finding)
    writer, models = ReportWriter(store, tmp_path), LlmClient(llm.settings(llm_budget=7), store)
    assert writer.write(RUN).model is None
    ask(models, "a" * 4000, LlmJob.POV, "commit:guilty")
    ask(models, "b" * 8000, LlmJob.PATCH, "finding:0123abcd")
    ask(models, "c" * 2000, LlmJob.POV, "commit:innocent")
    print_results(writer.write(RUN), tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    model, (found,) = report["model"], report["findings"]
    assert (model["budget"], model["spent"]) == (7, pytest.approx(llm.billed))
    assert model["stages"]["pov"]["calls"] == 2
    assert model["stages"]["patch"]["cost"] == pytest.approx(llm.bills[1])
    assert found["cost"] == pytest.approx(sum(llm.bills[:2]))
    assert 3000 < found["input_tokens"] < 3500 < model["input_tokens"]
    assert "Models: USD 0.02 of 7.00 (patch 0.01, pov 0.01)" in capsys.readouterr().out


def test_a_transcript_follows_its_conversation_and_is_otherwise_left_alone(llm, store, tmp_path):
    llm.script = lambda request: call("run", code="a = 1\nb = 2") if first(request) else "Done."
    writer, models = ReportWriter(store, tmp_path), LlmClient(llm.settings(), store)
    messages = [{"role": "user", "content": "the task ```\x1b[2J"}]
    models.ask(LlmJob.POV, "harness:../x", messages)
    writer.write(RUN)
    (path,) = (tmp_path / "model").iterdir()
    assert "code:\na = 1\nb = 2" in path.read_text()
    messages += [{"role": "assistant", "content": "x"}, {"role": "user", "content": "it missed"}]
    models.ask(LlmJob.POV, "harness:../x", messages)
    writer.write(RUN)
    text = path.read_text()
    assert text.count("````\nthe task ```[2J\n````") == 1
    assert text.index("a = 1") < text.index("it missed") < text.index("Done.")
    path.unlink()
    writer.write(RUN)
    assert not path.exists()


def test_doctor_tries_each_model(llm):
    answers = {"triage-model": "seven", "spare-model": Error(401, f"bad {llm.proxy.key}")}
    llm.script = lambda request: answers.get(request["model"], call("report", number=7))
    done = crs(
        "doctor", env={**llm.env, "CRS_POV_MODELS": "absent,spare-model,pov-model,free-model"}
    )
    assert done.returncode == 0
    for line in (
        "warn  triage-model: answers, but did not call a tool",
        "warn  absent: the proxy does not list absent",
        "warn  spare-model: HTTP 401",
        "ok    pov-model: calls tools; 128,000 tokens a call, USD 5 in and 15 out",
        "ok    free-model: calls tools; 128,000 tokens a call, priced at 0, so the budget",
        "ok    Job pov: pov-model, then free-model\n",
    ):
        assert line in done.stdout
    assert llm.proxy.key not in done.stdout
    done = crs("doctor", env={**llm.env, "LITELLM_KEY": "sk-wrong"})
    assert (done.returncode, "FAIL  LiteLLM proxy: HTTP 40" in done.stdout) == (1, True)


def test_doctor_says_when_a_price_is_assumed_or_a_server_cuts_the_prompt(llm):
    llm.script, llm.context = lambda _: call("report", number=7), 4096
    checks = model_checks(llm.settings(pov_models="free-model,unpriced-model"))
    details = {check.name: check.detail for check in checks}
    assert "read only 2,048 tokens" in details["free-model"]
    assert "no known price, so counted at USD 15 in" in details["unpriced-model"]
