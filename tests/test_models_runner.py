"""The runner, the compact prompt, the journal and tracing."""

import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import dspy
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from program import tracing
from program.models.child import ROOT
from program.models.compact import CompactAdapter
from program.models.engine import text_of
from program.models.lines import Layout
from signatures.errors import ModelError
from tests.asking import Decide, Riddle, Sentence, Shout, ask, sentences, settings, shout
from tests.scripted import scripted_models


def runner(answer=shout, **options):
    return scripted_models(settings(), answer).runner(**options)


def test_shared_text_comes_first_and_only_demos_of_the_same_job_are_shown():
    demos = [
        {"tasks": [{"id": "d", "job": job, "source": "hi"}], "results": [{"id": "d", "text": f"{job} HI"}]}
        for job in ("Yell.", "Whisper.")
    ]
    task = Sentence(id="t", job="Yell.", start="So", source="volts", terms=["a", "b"])
    prompt = CompactAdapter(embedded=True).format(Shout, demos, {"topic": "Ohm", "advice": [], "tasks": [task]})
    assert prompt.system == "Repeat it loudly.\n\nTopic: Ohm\n\nYell."
    assert list(map(text_of, prompt.messages)) == ["Source: hi", "Yell. HI", "Source: volts\nTerms:\n- a\n- b"]


def test_several_fields_are_held_to_the_lines_that_are_read_back():
    layout = Layout(Riddle)
    values = {"question": "Why: so?", "wrong_options": ["Level: 3", "-1 V"], "level": "very hard"}
    text = layout.write(values)
    prefill, pattern = layout.constrain("Why", "")
    assert re.fullmatch(re.escape(prefill) + pattern, text)
    assert not re.fullmatch(re.escape(prefill) + pattern, text.replace("\n- -1 V", ""))
    assert layout.read(text) == values


def test_results_stream_and_every_call_is_in_the_trace():
    streamed, trace = [], []
    with dspy.context(trace=trace):
        assert ask(runner(), "a", "b", on_result=streamed.append) == ["A", "B"]
    assert [result.text for result in streamed] == ["A", "B"]
    assert [(inputs["tasks"][0].source, output.results[0].text) for _, inputs, output in trace] == [
        ("a", "A"),
        ("b", "B"),
    ]


def test_a_journal_answers_the_same_question_only():
    journal = {}

    def decide(topic, answer):
        asking = runner(lambda *_: {"answer": answer, "odds": {answer: -0.5}}, journal=journal)
        (result,) = asking.ask("evaluator", dspy.Predict(Decide), sentences("a"), topic=topic)
        return result.odds, asking.usage.requests

    assert decide("Ohm", "Yes") == ({"Yes": -0.5}, 1)
    assert decide("Ohm", "No") == ({"Yes": -0.5}, 0)
    assert decide("RAG", "No") == ({"No": -0.5}, 1)


def test_an_unusable_reply_spends_the_retries_and_is_never_saved():
    journal = {}
    asking = runner(lambda name, task, context: {"text": "ok"} if task.source == "a" else None, journal=journal)
    with pytest.raises(ModelError, match="after 4 tries"):
        ask(asking, "a", "b")
    assert (len(journal), asking.usage.requests) == (1, 5)


def test_spans_reach_the_collector_without_any_text(monkeypatch):
    received = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            received.append((self.path, self.headers["x-api-key"], body))
            self.send_response(200)
            self.end_headers()

    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-api-key=sesame")
    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        tracing.configure(settings(otlp_endpoint=f"http://127.0.0.1:{server.server_port}/otel"))
        with pytest.raises(ModelError), tracing.span("write"):
            raise ModelError(*ask(runner(), "private words"))
        tracing.configure(settings())
    ((path, key, body),) = received
    assert (path, key) == ("/otel/v1/traces", "sesame")
    call, step = ExportTraceServiceRequest.FromString(body).resource_spans[0].scope_spans[0].spans
    assert (call.name, call.parent_span_id, step.status.message) == ("model call", step.span_id, "ModelError")
    assert b"gen_ai.usage.output_tokens" in body
    assert b"private" not in body.lower()


def test_naming_the_models_and_idle_tracing_import_no_heavy_library():
    code = """
import sys
from program import tracing
from program.models.models import Models
from program.settings import Settings
settings = Settings(_env_file=None)
tracing.configure(settings)
with tracing.span("step"):
    Models(settings).describe()
print([name for name in ("opentelemetry", "dspy", "openvino", "torch") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "[]\n"
