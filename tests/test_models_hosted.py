"""Each provider's wire format and faults, against loopback servers."""

import json
import threading

import dspy
import pytest

from program.models.models import Models
from program.models.providers import PROVIDERS
from signatures.errors import Cancelled, InputError, ModelError
from tests.asking import Decide, Shout, ask, sentences, settings, shout
from tests.standins import INPUT_TOKENS, OUTPUT_TOKENS, StandIn

MODELS = {"gemini": "gemini/gemini-flash-lite-latest", "anthropic": "anthropic/claude-haiku-4-5"}
MODELS |= {"openai": "openai/gpt-4o-mini", "groq": "groq/openai/gpt-oss-120b"}
MODELS |= {"ollama": "ollama/llama3:8b", "vllm": "vllm/owner/name"}
dialects = pytest.mark.parametrize("provider", ["gemini", "anthropic", "openai"])


@pytest.fixture(autouse=True)
def keys(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    for name, provider in PROVIDERS.items():
        monkeypatch.setenv(provider.keys[0], f"secret-of-{name}")


@pytest.fixture
def server():
    with StandIn(shout) as standin:
        yield standin


@pytest.fixture
def connect(server):
    def runner(provider="openai", events=None, stop=None, journal=None, **values):
        chosen = settings(model=MODELS[provider], api_base=server.url(provider), **{"max_wait": 0, **values})
        return Models(chosen).runner((events if events is not None else []).append, journal, stop)

    return runner


@pytest.mark.parametrize("provider", MODELS)
def test_all_tasks_go_in_one_request_with_the_providers_own_key(server, connect, provider):
    runner = connect(provider)
    assert ask(runner, "one", 'tw"ö') == ["ONE", 'TW"Ö']
    (seen,) = server.seen
    model = MODELS[provider].partition("/")[2]
    paths = {"gemini": f"/v1beta/models/{model}:generateContent", "anthropic": "/v1/messages"}
    assert seen.path == paths.get(provider, "/v1/chat/completions")
    assert seen.body.get("model", model) == model
    assert seen.key == f"secret-of-{provider}"
    assert '"additionalProperties": false' in json.dumps(seen.body)
    usage = runner.usage
    assert (usage.requests, usage.input_tokens, usage.output_tokens) == (1, INPUT_TOKENS, OUTPUT_TOKENS)
    assert usage.cost == 0 if provider in ("ollama", "vllm") else 0 < usage.cost < 0.01


@dialects
@pytest.mark.parametrize(
    "fault", ["per minute", "overloaded", "dropped", "not json", "blocked", "empty", "invented ids", "no schema"]
)
def test_a_passing_fault_is_retried_with_a_notice(server, connect, provider, fault, caplog, capfd):
    server.faults, events = [fault], []
    assert ask(connect(provider, events), "a", "b") == ["A", "B"]
    assert (len(server.seen), len(events)) == (2, 1)
    assert (caplog.text, *capfd.readouterr()) == ("", "", "")


@dialects
@pytest.mark.parametrize(
    ("fault", "requests", "words"),
    [
        ("per day", 1, r"daily quota .* resets in \d+ h \d+ min, at \d\d:\d\d"),
        ("bad key", 1, r"refused access .*: \[key\]\)\. Check \w+_API_KEY"),
        ("retired", 1, "retired"),
        ("overloaded", 2, "after 2 tries: the server failed with HTTP 503"),
        ("blocked", 2, "safety filter"),
        ("empty", 2, "empty"),
        ("cut off", 2, "cut off"),
        ("hang", 1, "did not answer within 0.2 s"),
    ],
)
def test_a_lasting_fault_ends_in_one_clear_line(server, connect, provider, fault, requests, words, caplog):
    server.always = fault
    limits = {"timeout": 0.2, "model_retries": 0} if fault == "hang" else {"model_retries": 1}
    with pytest.raises(ModelError, match=words) as raised:
        ask(connect(provider, **limits), "a", optional=True)
    assert fault == "hang" or len(server.seen) == requests
    assert "secret" not in str(raised.value)
    assert "\n" not in str(raised.value)
    assert not caplog.text


@dialects
def test_the_wait_is_the_one_asked_for_within_the_cap(server, connect, provider, monkeypatch):
    server.faults, server.wait, pauses = ["per minute", None, "per minute"], 26, []
    patient = connect(provider, max_wait=30)
    monkeypatch.setattr(patient, "pause", pauses.append)
    assert ask(patient, "a") == ["A"]
    assert max(pauses) == 26
    with pytest.raises(ModelError, match=r"wait of 26 s.*LESSONPROOF_MAX_WAIT"):
        ask(connect(provider, max_wait=25), "a")


def asked(server):
    return [[task["id"] for task in json.loads(seen.question)["work"][0]["tasks"]] for seen in server.seen]


def test_thinking_and_fences_around_the_json_cost_no_request(server, connect):
    server.always = "thinking"
    assert ask(connect(), "a") == ["A"]
    assert len(server.seen) == 1


def test_only_a_missing_task_is_asked_again(server, connect):
    server.faults = ["missing id", None, "missing id"]
    assert ask(connect(), "a", "b") == ["A", "B"]
    assert ask(connect(), "a", "b", optional=True) == ["A"]
    assert asked(server) == [["t0", "t1"], ["t1"], ["t0", "t1"]]


def test_a_cut_off_reply_is_discarded_and_asked_again_in_halves(server, connect):
    server.faults = ["cut off"]
    assert ask(connect(), *"abcd") == list("ABCD")
    assert sorted(asked(server)[1:]) == [["t0", "t1"], ["t2", "t3"]]


def test_tasks_are_split_only_to_fit_the_context(server, connect):
    runner = connect(context_tokens=2000)
    assert len(ask(runner, *["word " * 150] * 4)) == 4
    assert len(server.seen) == 2
    with pytest.raises(ModelError, match="LESSONPROOF_CONTEXT_TOKENS"):
        ask(runner, "word " * 1000)
    assert len(server.seen) == 2


def test_a_job_and_its_demos_are_stated_once(server, connect):
    predictor = dspy.Predict(Shout)
    predictor.demos = [
        dspy.Example(tasks=sentences("shown", job=job), results=[{"id": "t0", "text": f"{job}!"}])
        for job in ("yell", "whisper")
    ]
    connect().ask("teacher", predictor, sentences("a", "b", "c", job="yell"), topic="Ohm")
    (work,) = json.loads(server.seen[0].question)["work"]
    assert work["examples"] == [{"task": {"source": "shown"}, "result": {"text": "yell!"}}]
    assert (work["job"], work["tasks"][0]) == ("yell", {"id": "t0", "source": "a"})


@pytest.mark.parametrize(
    "rows",
    [
        '[{"id":"t0","answer":"Yes"},{"id":"t0","answer":"No"}]',
        '[{"id":"t0","answer":"Maybe"}]',
        '[{"id":"t0","answer":null}]',
        '[{"id":"t0","answer":"Yes"',
    ],
)
def test_a_doubtful_answer_is_no_answer(server, connect, rows):
    server.raw = lambda seen: '{"results":' + rows
    with pytest.raises(ModelError):
        connect(model_retries=0).ask("evaluator", dspy.Predict(Decide), sentences("a"), topic="Ohm")


@dialects
def test_the_small_profile_sends_one_task_a_request(server, connect, provider):
    server.raw = lambda seen: "**yes**, it is." if "good" in seen.question else "No."
    runner = connect(provider, profile="small")
    results = runner.ask("evaluator", dspy.Predict(Decide), sentences("good", "bad"), topic="Ohm")
    assert [result.answer for result in results] == ["Yes", "No"]
    assert (len(server.seen), runner.capable("evaluator")) == (2, False)


def test_work_done_before_a_spent_quota_is_not_asked_again(server, connect):
    server.faults, journal = ["missing id", "per day"], {}
    with pytest.raises(ModelError, match="daily quota"):
        ask(connect(journal=journal), "a", "b")
    assert ask(connect(journal=journal), "a", "b") == ["A", "B"]
    assert asked(server)[-1] == ["t1"]


def test_stopping_does_not_wait_for_a_hung_server(server, connect):
    server.always, stop = "hang", threading.Event()
    threading.Timer(0.1, stop.set).start()
    with pytest.raises(Cancelled):
        ask(connect(stop=stop), "a")


def test_a_hosted_run_prepares_no_embedded_model(connect, tmp_path):
    runner = connect(cache=tmp_path / "cache")
    runner.warm("teacher")
    assert ask(runner, "a") == ["A"]
    assert not (tmp_path / "cache").exists()


def test_a_key_alone_selects_nothing():
    lines = Models(settings()).describe()
    assert "stays on this machine" in lines[0]
    assert "GOOGLE_API_KEY is set but not used. To use it, set LESSONPROOF_MODEL=gemini/" in lines[1]
    assert "secret" not in " ".join(lines)


def test_api_base_moves_one_provider_only(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url())
    models = Models(settings(model="vllm/mine", evaluator_model=MODELS["anthropic"], api_base=server.url()))
    own, judge = models.describe()
    assert "127.0.0.1" in own
    assert judge.startswith("Model for evaluator: anthropic/")
    assert judge.endswith("api.anthropic.com.")
    assert models.describe(MODELS["groq"])[0].endswith("api.groq.com.")


def test_roles_have_their_own_models(server):
    models = Models(settings(model="openai/big", quiz_model="openai/little", api_base=server.url()))
    runner = models.runner()
    ask(runner, "a", role="teacher"), ask(runner, "a", role="quiz")
    assert [seen.body["model"] for seen in server.seen] == ["big", "little"]
    assert runner.usage.cost is None


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"model": "gemini/x"}, "Set GOOGLE_API_KEY"),
        ({"model": "gpt-4o"}, "provider/model"),
        ({"model": "openai/"}, "provider/model"),
        ({"model": "openai/x", "api_base": "localhost:8000"}, "LESSONPROOF_API_BASE"),
        ({"quiz_model": "groq/x", "teacher_model": "vllm/x", "api_base": "http://127.0.0.1:1"}, "more than one"),
    ],
)
def test_a_bad_choice_of_model_is_explained(monkeypatch, values, words):
    monkeypatch.delenv("GOOGLE_API_KEY")
    with pytest.raises(InputError, match=words):
        Models(settings(**values)).describe()
