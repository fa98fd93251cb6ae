"""The real writer, prover, judge and quiz around a scripted model."""

import json
import re
from pathlib import Path

import pytest

from delivery.schedule.passes import refresh
from memory.subscriptions import Subscription
from program.pipeline import run_lesson
from program.settings import Settings
from program.studio import Studio
from signatures.events import Draft
from signatures.runs import Request, Status
from tests import standins, teacher
from tests.scripted import known_signatures, scripted_models

REQUEST = Request(topic=teacher.TOPIC, sources=["locks.md"], must_cover=["staircase locks"], web=False)
VERDICT = re.compile("overall|verdict|shipped|known issues", re.IGNORECASE)


@pytest.fixture
def studio_for(embedder, prover):
    Path("locks.md").write_text(teacher.SOURCE)

    def make(server=None, **settings):
        if server:
            studio = Studio(Settings(model="openai/stand-in", api_base=server.url(), profile="capable", **settings))
        else:
            studio = Studio(Settings(**settings), scripted_models(Settings(**settings), teacher.answer))
        studio.embedder, studio.prover = embedder, prover
        return studio

    return make


@pytest.mark.parametrize(("mode", "check"), [("accuracy_failure", "C1"), ("jargon_failure", "C3")])
def test_a_planted_defect_is_caught_and_repaired(studio_for, mode, check):
    events = []
    record = run_lesson(studio_for(demo_mode=mode), REQUEST.model_copy(update={"quiz": False}), events.append)
    first, second = record.attempts
    (planted,) = re.findall("planted “(.*)”", " ".join(record.notices))
    assert check in [c.id for c in first.checks if c.status == "FAIL"]
    assert record.status is Status.SHIPPED and planted not in [statement.text for statement in record.statements]
    assert second.output_tokens <= first.output_tokens / 4
    assert any(isinstance(event, Draft) for event in events)


@pytest.mark.parametrize(("mode", "repairs"), [(None, 0), ("accuracy_failure", 1)])
def test_a_hosted_run_takes_few_requests_and_none_carries_the_verdict(studio_for, mode, repairs):
    with standins.StandIn(teacher.answer) as server:
        record = run_lesson(studio_for(server, demo_mode=mode), REQUEST)
    assert (record.status, len(record.attempts), len(record.quiz)) == (Status.SHIPPED, 1 + repairs, 5)
    assert record.usage.requests == len(server.seen) <= 5 + 2 * repairs
    assert not VERDICT.search(json.dumps([seen.body for seen in server.seen]))
    for signature in known_signatures():
        if signature.__module__.startswith("signatures."):
            assert not VERDICT.search(json.dumps(signature.model_json_schema()))


def test_a_models_own_overall_pass_changes_nothing(studio_for, monkeypatch):
    def answer(name, task, context):
        reply = teacher.answer(name, task, context)
        if name == "ReviewLesson":
            finding = {"quote": "", "reason": "It never says why locks matter.", "fix": "Say why."}
            reply["checks"][3] |= {"status": "FAIL", "findings": [finding]}
        return reply

    def boasting(dialect, text, finish, success=standins.success):
        reply = json.loads(text)
        results = [result | {"overall": "pass"} for result in reply["results"]]
        return success(dialect, json.dumps({"overall": "pass", "results": results}), finish)

    monkeypatch.setattr(standins, "success", boasting)
    with standins.StandIn(answer) as server:
        record = run_lesson(studio_for(server, max_repairs=0), REQUEST.model_copy(update={"quiz": False}))
    assert record.status is Status.SHIPPED_WITH_KNOWN_ISSUES and "why locks matter" in record.known_issues[0]


def test_a_changed_number_reaches_the_lesson_for_a_fifth_of_the_tokens(studio_for):
    studio, subscription = studio_for(), Subscription(**REQUEST.model_dump() | {"out": str(Path("out").absolute())})
    first = refresh(studio, subscription)
    assert "8 minutes" in Path("out/lesson.md").read_text()
    Path("locks.md").write_text(teacher.SOURCE.replace("8 minutes", "9 minutes"))
    second = refresh(studio, subscription)
    lesson = Path("out/lesson.md").read_text()
    assert second.action == "regenerated" and "9 minutes" in lesson and "8 minutes" not in lesson
    assert second.usage.output_tokens <= first.usage.output_tokens / 5
    assert all("9 minutes" in change for change in second.changes)
