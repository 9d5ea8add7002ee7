"""Today's hosted models, through the shipped proxy configuration, with no model named."""

import pytest
from pydantic import BaseModel
from structlog.testing import capture_logs

from crs.config import ModelSettings
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob, Reply, Unavailable
from crs.llm.model_checks import model_checks
from crs.llm.models_and_limits import choose
from crs.llm.proxy import Proxy
from crs.llm.tool_loop import Conversation, Tool, converse
from tests.llm.helpers import ask, exchanges, refusal
from tests.llm.providers.provider import Refuse
from tests.llm.providers.serving import PROVIDERS, proxy_for
from tests.llm_rig import call
from tests.sealed import in_turn

OPENING = "int main(void) { return 0; }\n" * 700
THREE_TURNS = in_turn(
    ["Look.", call("note", text="a"), call("note", text="b")],
    call("note", text="c"),
    call("note", text="last"),
)


class Note(BaseModel):
    """Take a note."""

    text: str


class Hosted:
    """One proxy with all three keys."""

    def __init__(self, proxy, providers):
        self.providers = providers
        self._address = {"llm_url": proxy.url, "llm_key": proxy.key, "llm_retry_wait": 0.01}
        self.listing = Proxy(self.settings()).listing()

    def settings(self, **changes):
        return ModelSettings(**self._address, **changes)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    providers = {name: provider() for name, provider in PROVIDERS.items()}
    with proxy_for(tmp_path_factory.mktemp("litellm"), *providers.values()) as proxy:
        yield Hosted(proxy, providers)


@pytest.fixture
def hosted(running, monkeypatch):
    monkeypatch.setattr(Proxy, "listing", lambda _: running.listing)
    for provider in running.providers.values():
        provider.reset()
    yield running
    assert [text for each in running.providers.values() for text in each.violations] == []


def only(hosted, monkeypatch, name):
    listing = {model: info for model, info in hosted.listing.items() if model.startswith(name)}
    monkeypatch.setattr(Proxy, "listing", lambda _: listing)
    return hosted.providers[name]


@pytest.fixture(params=PROVIDERS)
def provider(request, hosted, monkeypatch):
    return only(hosted, monkeypatch, request.param)


def talk(models, job=LlmJob.PATCH, opening=OPENING, echo="noted", turns=6):
    notes = []
    tool = Tool("note", Note, lambda note: notes.append(note.text) or echo)
    about = Conversation(models, job, "commit:1")
    return converse(about, "system", opening, [tool], turns, lambda: "last" in notes) or notes


def spent(store):
    return sum(each.cost for each in exchanges(store))


def test_thinking_goes_back_the_prompt_is_cached_and_the_bill_is_known(hosted, provider, store):
    provider.script = THREE_TURNS
    assert talk(LlmClient(hosted.settings(), store)) == ["a", "b", "c", "last"]
    assert [turn.thoughts_returned for turn in provider.turns] == [0, 1, 2]
    system, opening = provider.turns[-1].messages[:2]
    assert (system["content"], opening["content"]) == ("system", f"{OPENING}\nTurns: 6.")
    assert [turn.cached > 4000 for turn in provider.turns] == [False, True, True]
    assert spent(store) == pytest.approx(sum(provider.bills))


def test_each_job_has_its_effort_and_room_to_think(hosted, provider, store):
    provider.script = lambda _: call("note", text="last")
    models = LlmClient(hosted.settings(), store)
    assert [talk(models, job) for job in LlmJob] == [["last"]] * 3
    asked = [(turn.effort, turn.max_output) for turn in provider.turns]
    assert asked == [("low", 16_384), ("medium", 32_768), ("high", 32_768)]
    triage, pov, _ = (provider.facts(t.model)["output_cost_per_token"] for t in provider.turns)
    assert triage < pov


def test_a_reply_that_is_all_thinking_is_cut_off_and_the_talk_goes_on(hosted, provider, store):
    assert talk(LlmClient(hosted.settings(llm_max_output=4096), store)) == []
    assert "cut off" in provider.turns[1].messages[-1]["content"]
    assert spent(store) == pytest.approx(sum(provider.bills))


def test_a_resumed_conversation_still_has_its_thinking(hosted, provider, store):
    provider.script = lambda request: (
        THREE_TURNS(request) if len(provider.turns) < 3 else provider.error(400, "not now")
    )
    assert talk(LlmClient(hosted.settings(), store), turns=3) == ["a", "b", "c"]
    provider.script, provider.turns = THREE_TURNS, []
    assert talk(LlmClient(hosted.settings(), store), turns=3)[-1] == "last"
    assert [turn.thoughts_returned for turn in provider.turns] == [2]


def test_thinking_is_left_out_once_what_came_before_it_is_trimmed(
    hosted, provider, store, monkeypatch
):
    monkeypatch.setattr(LlmClient, "prompt_chars", lambda *_: 10_000)
    provider.script = lambda _: call("note", text=str(len(provider.turns)))
    assert len(talk(LlmClient(hosted.settings(), store), echo="x" * 2000)) == 6
    returned = [turn.thoughts_returned for turn in provider.turns]
    assert returned[:3] == [0, 1, 2]
    assert returned[-1] < 5


def test_thinking_that_the_provider_will_not_take_back_is_given_up(hosted, provider, store):
    def script(request):
        provider.account = "first" if len(provider.turns) < 2 else "second"
        return in_turn(*(call("note", text=text) for text in ("a", "b", "c", "last")))(request)

    provider.script = script
    assert talk(LlmClient(hosted.settings(), store)) == ["a", "b", "c", "last"]
    assert [turn.thoughts_returned for turn in provider.turns[:3]] == [0, 1, 0]
    assert len({turn.model for turn in provider.turns}) == 1
    # For Gemini the proxy drops the signatures by itself, and so at each turn.
    assert len(provider.violations) == (2 if provider.name == "gemini" else 1)
    provider.violations.clear()


def test_a_conversation_moves_between_providers(hosted, store):
    def once(provider):
        busy = provider.error(404, "gone")
        return lambda request: busy if len(provider.turns) > 1 else THREE_TURNS(request)

    for provider in hosted.providers.values():
        provider.script = once(provider)
    assert talk(LlmClient(hosted.settings(), store)) == ["a", "b", "c", "last"]
    assert [len(provider.bills) for provider in hosted.providers.values()] == [1, 1, 1]


def test_a_refusal_ends_the_conversation_and_an_empty_reply_does_not(hosted, provider, store):
    provider.script = lambda _: Refuse()
    models = LlmClient(hosted.settings(), store)
    with capture_logs() as logs:
        assert "refused: " in talk(models)
    assert [line["event"] for line in logs if line["log_level"] == "warning"] == ["a model refused"]
    assert len({turn.model for turn in provider.turns}) == len(provider.turns) == 3
    assert spent(store) >= sum(provider.bills) * 0.999
    provider.script = in_turn("", call("note", text="last"))
    assert talk(models) == ["last"]


def test_the_model_that_answers_after_a_refusal_keeps_the_conversation(hosted, provider, store):
    provider.script = lambda request: THREE_TURNS(request) if provider.turns[1:] else Refuse()
    assert talk(LlmClient(hosted.settings(), store))[-1] == "last"
    refuser, *others = (turn.model for turn in provider.turns)
    assert (len(others), refuser in others) == (3, False)


def test_a_model_that_keeps_refusing_a_job_is_not_asked_again(hosted, store):
    provider = hosted.providers["anthropic"]
    name = choose(hosted.settings(), LlmJob.POV, hosted.listing)[0].name
    provider.script = lambda _: Refuse()
    models = LlmClient(hosted.settings(model=name), store)
    assert all("cyber" in ask(models, str(n)).refusal for n in range(4))
    assert refusal(models).final
    assert (models.usable(LlmJob.POV), models.usable(LlmJob.PATCH)) == (False, True)


def test_a_spent_account_is_asked_once_and_one_bad_request_ends_nothing(hosted, provider, store):
    provider.script = lambda _: provider.error(400, "Something in this request is wrong.")
    models = LlmClient(hosted.settings(), store)
    assert (ask(models), models.usable(LlmJob.POV)) == (Reply(), True)
    provider.script, provider.turns = lambda _: provider.no_credit(), []
    for job in LlmJob:
        why = refusal(models, "again", job)
        assert (why.final, "account is spent" in str(why)) == (True, True)
    assert (len(provider.turns), spent(store)) == (1, 0)


@pytest.mark.parametrize(("period", "asked_again"), [("Minute", True), ("Day", False)])
def test_a_quota_for_the_minute_is_waited_out(hosted, monkeypatch, store, period, asked_again):
    gemini = only(hosted, monkeypatch, "gemini")
    gemini.script = lambda _: "yes" if gemini.turns[3:] else gemini.over_quota(period)
    assert ask(LlmClient(hosted.settings(), store)).text == "yes"
    *limited, answered = (turn.model for turn in gemini.turns)
    assert (answered in limited) == asked_again


def test_a_small_budget_holds(hosted, provider, store):
    provider.script = lambda _: call("note", text="last")
    models = LlmClient(hosted.settings(llm_budget=0.5), store)
    with pytest.raises(Unavailable, match=r"budget of USD 0\.50 is spent"):
        [talk(models, opening=f"{n} {OPENING}") for n in range(100)]
    assert 0.3 < sum(provider.bills) <= 0.5


def test_doctor_passes(hosted, provider):
    provider.script = lambda _: call("report", number=7)
    checks = list(model_checks(hosted.settings()))
    assert [check.detail for check in checks if not check.ok] == []
    assert [check.detail.count(provider.name + "/") for check in checks[-3:]] == [3, 3, 3]
