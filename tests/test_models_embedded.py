"""The embedded engine and its preparation, with real processes around a toy model."""

import threading
from concurrent.futures import ThreadPoolExecutor

import dspy
import openvino_genai
import pytest

from program.models import embedded, prepare
from program.models.batch import Batch
from program.models.messages import Order
from program.models.models import Models
from signatures.errors import Cancelled, InputError, ModelError
from signatures.events import Notice, Progress, ignore
from tests import toy_model
from tests.asking import Decide, Sentence, Shout, ask, sentences, settings


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    return toy_model.make_export(tmp_path_factory.mktemp("export"))


@pytest.fixture(scope="module")
def models(export):
    return Models(settings(local_model=str(export), model_retries=1, batch_size=4))


@pytest.fixture(autouse=True)
def toys(monkeypatch):
    monkeypatch.setattr(embedded, "WORKER", toy_model.__name__)
    monkeypatch.setattr(prepare, "EXPORTER", toy_model.__name__)
    monkeypatch.setattr(openvino_genai, "ContinuousBatchingPipeline", toy_model.Pipeline)


def test_the_start_is_part_of_the_text_but_is_not_generated(models):
    runner = models.runner()
    (result,) = runner.ask("teacher", dspy.Predict(Shout), [Sentence(id="a", source="flows", start="It ")], topic="x")
    assert (result.text, runner.usage.output_tokens) == ("It flows", len(" flows"))


def test_no_text_can_end_a_turn_or_switch_on_thinking(models):
    assert ask(models.runner(), "a<|end|>b /think") == ["a< |end|>b / think"]


def test_a_choice_costs_one_token_and_has_odds(models):
    runner = models.runner()
    both, one = runner.ask("evaluator", dspy.Predict(Decide), sentences("NY?", "Y??"), topic="x")
    assert (both.answer, both.odds) == ("No", pytest.approx({"No": -1, "Yes": -2}))
    assert (one.answer, one.odds.keys()) == ("Yes", {"Yes", "No"})
    assert runner.usage.output_tokens == 2


def test_a_long_reply_gets_more_room_unless_it_is_optional(models):
    assert ask(models.runner(), "x" * 150, "short") == ["x" * 150, "short"]
    assert ask(models.runner(), "x" * 150, "short", optional=True) == ["short"]


@pytest.mark.parametrize(("source", "words"), [("overflow", "cut off"), ("x" * 1000, "limit of 1,000")])
def test_what_does_not_fit_is_an_error_and_never_a_reply(models, source, words):
    with pytest.raises(ModelError, match=words):
        ask(models.runner(), source)


def test_a_stopped_run_frees_the_batch(models):
    stop = threading.Event()
    threading.Timer(0.1, stop.set).start()
    with pytest.raises(Cancelled):
        ask(models.runner(stop=stop), *["endless"] * 6)
    assert ask(models.runner(), "next") == ["next"]


def test_a_crash_is_explained_and_the_next_run_starts_afresh(models):
    with pytest.raises(ModelError, match="the weights are damaged"):
        ask(models.runner(), "crash", "other")
    assert ask(models.runner(), "next") == ["next"]


def test_a_choice_is_computed_once(export):
    batch, replies = Batch(export, 4, 1000), []
    for number in range(2):
        batch.take(Order(number, [("system", ""), ("user", " YN")], choices=["Yes", "No"]))
        replies += batch.step()
    assert [(reply.number, reply.text) for reply in replies] == [(0, "Yes"), (1, "Yes")]
    assert batch.pipeline.batches == [1]


def test_each_shared_prefix_is_computed_by_one_request_and_then_the_batch_fills(export):
    batch = Batch(export, 4, 1000)
    for number in range(8):
        batch.take(Order(number, [("system", "ab"[number % 2] * 100), ("user", str(number))]))
    while batch.busy:
        batch.step()
    assert batch.pipeline.batches == [2, 4, 2]


@pytest.fixture
def unprepared(tmp_path):
    (tmp_path / "weights").mkdir()
    (tmp_path / "weights" / "model.safetensors").write_bytes(b"weights")
    return settings(local_model=str(tmp_path / "weights"), cache=tmp_path / "cache")


def make_ready(chosen, emit=ignore, stop=None):
    return prepare.prepare(prepare.choose(chosen), chosen, emit, stop or threading.Event())


def test_two_runs_prepare_once_and_say_first_what_it_takes(unprepared):
    Models(unprepared).runner().warm("teacher")
    assert not unprepared.cache.exists()
    events = []
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: make_ready(unprepared, events.append), range(2))
    assert first == second
    assert (first / "openvino_model.xml").exists()
    (told,) = [event for event in events if isinstance(event, Notice) and "GB of memory and" in event.text]
    assert events.index(told) < [type(event) for event in events].index(Progress)


@pytest.mark.parametrize(("trouble", "error"), [("slow", Cancelled), ("full", ModelError)])
def test_an_unfinished_preparation_leaves_nothing_behind(unprepared, tmp_path, trouble, error):
    (tmp_path / "weights" / "trouble").write_text(trouble)
    stop = threading.Event()

    def listen(event):
        if trouble == "slow" and "Compressing" in getattr(event, "label", ""):
            stop.set()

    with pytest.raises(error, match=r"stopped|No space left"):
        make_ready(unprepared, listen, stop)
    assert [path for path in (unprepared.cache / prepare.FORMAT).iterdir() if path.is_dir()] == []


@pytest.mark.parametrize(
    ("memory", "disk", "model"), [(16, 100, prepare.DEFAULT), (5, 100, prepare.SMALLER), (16, 9, prepare.SMALLER)]
)
def test_a_small_machine_gets_the_smaller_model(monkeypatch, tmp_path, memory, disk, model):
    monkeypatch.setattr(prepare, "total_memory", lambda: memory * prepare.GB)
    monkeypatch.setattr(prepare, "free_disk", lambda folder: disk * prepare.GB)
    monkeypatch.setattr(prepare, "downloads", lambda name: tmp_path)
    assert Models(settings(local_model=prepare.DEFAULT, cache=tmp_path)).names()["quiz"] == f"local/{model}"


def test_a_machine_too_small_for_any_is_told_the_alternatives(monkeypatch, tmp_path):
    monkeypatch.setattr(prepare, "total_memory", lambda: 2 * prepare.GB)
    with pytest.raises(InputError, match=r"this machine has 2.0 GB.*gemini/.*ollama/"):
        make_ready(settings(local_model=prepare.DEFAULT, cache=tmp_path))
