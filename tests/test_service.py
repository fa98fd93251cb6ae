import pytest

from signatures.errors import ModelError
from tests.bench import SOURCE, TOPIC, Bench
from tests.serving import Gate, ending, events, serve
from tests.standins import StandIn

BODY = {"topic": TOPIC, "sources": [{"name": "tanks.md", "text": SOURCE}]}


@pytest.fixture
def bench(settings, embedder):
    settings.queue_size = 1
    return Bench(settings, embedder)


@pytest.fixture
def client(bench):
    with serve(bench.studio) as client:
        yield client


@pytest.fixture
def gate(bench):
    gate = Gate()
    bench.script = lambda job, text: (job == "judge" and gate.hold()) or text
    yield gate
    gate.open.set()


def start(client):
    return client.post("/runs", json=BODY).json()["run_id"]


def test_a_lesson_from_an_upload_is_listed_approved_downloaded_and_sent_back(client, bench):
    upload = client.post("/sources", files={"file": ("Tänks.md", SOURCE)}).json()
    record = client.post("/generate", json={"topic": TOPIC, "sources": [upload["id"]]}).json()
    run = f"/runs/{record['run_id']}"
    assert (record["status"], record["statements"][0]["cites"][0]["source"]) == ("SHIPPED", "Tänks.md")
    assert client.get(run).json() == record
    assert client.get(f"{run}/files/lesson.md").text == record["lesson"]
    assert client.get(f"{run}/files/handout.docx").content.startswith(b"PK")
    assert "handout.docx" in client.get(f"{run}/files/nothing").json()["detail"]
    assert client.post(f"{run}/approve").json()["approved"]
    assert client.post(f"{run}/resume").status_code == client.post(f"{run}/cancel").status_code == 409
    assert client.post(f"{run}/revise", json={"note": " "}).status_code == 400

    revised = ending(client, client.post(f"{run}/revise", json={"note": "Shorter, please."}).json()["run_id"])
    assert bench.studio.generator.briefs[-1].note == "Shorter, please."
    listed = [(row["run_id"], bool(row["approved"])) for row in client.get("/runs").json()]
    assert listed == [(revised["run_id"], False), (record["run_id"], True)]


def test_events_are_replayed_from_the_start_or_after_the_last_one_seen(client, bench):
    bench.spoil(["write"], "101", "999")
    run_id = start(client)
    seen = events(client, run_id)
    accuracy = [event["attempt"]["checks"][0]["status"] for _, event in seen if event["type"] == "judged"]
    assert accuracy == ["FAIL", "PASS"]
    assert [event["type"] for _, event in seen].count("finished") == 1
    assert events(client, run_id) == seen
    assert events(client, run_id, **{"Last-Event-ID": seen[2][0]}) == seen[3:]


def test_the_queue_is_bounded_health_answers_and_a_stopped_run_resumes(client, bench, gate):
    working = start(client)
    assert gate.reached.wait(60)
    waiting = start(client)
    assert client.get("/health").json() == {"status": "ok", "running": 1, "waiting": 1}
    for refused in (client.post("/generate", json=BODY), client.post("/check", json={"lesson": "Tanks hold water."})):
        assert refused.status_code == 429 and refused.headers["Retry-After"]
    assert [row["status"] for row in client.get("/runs").json()] == ["RUNNING", "RUNNING"]
    assert client.post(f"/runs/{working}/approve").status_code == 409

    assert client.post(f"/runs/{waiting}/cancel").json()["status"] == "INTERRUPTED"
    client.post(f"/runs/{working}/cancel")
    gate.open.set()
    assert ending(client, working)["status"] == "INTERRUPTED"
    bench.calls.clear()
    client.post(f"/runs/{working}/resume")
    assert ending(client, working)["status"] == "SHIPPED"
    assert "write" not in {job for job, _ in bench.calls}


def test_a_restart_keeps_finished_runs_and_resumes_a_note_that_was_waiting(bench, gate):
    with serve(bench.studio) as client:
        gate.open.set()
        finished = client.post("/generate", json=BODY).json()
        gate.open.clear()
        start(client)
        waiting = client.post(f"/runs/{finished['run_id']}/revise", json={"note": "Add a cow."}).json()["run_id"]
    gate.open.set()
    with serve(bench.studio) as client:
        assert ending(client, finished["run_id"]) == finished
        assert client.get("/runs").json()[0]["resumable"]
        assert f"/runs/{waiting}/resume" in client.get("/").text
        client.post(f"/runs/{waiting}/resume")
        assert ending(client, waiting)["status"] == "SHIPPED"
        assert bench.studio.generator.briefs[-1].note == "Add a cow."


def test_a_failed_run_answers_with_its_record_and_ships_nothing(client, bench):
    uncovered = client.post("/generate", json={**BODY, "topic": "Baroque opera"})
    assert (uncovered.status_code, uncovered.json()["status"]) == (422, "NO_SOURCES")
    bench.fail("judge", ModelError("The model is down."))
    failed = client.post("/generate", json=BODY)
    assert (failed.status_code, failed.json()["status"], failed.json()["lesson"]) == (502, "EVALUATION_ERROR", None)
    assert client.get(f"/runs/{failed.json()['run_id']}/files/lesson.html").status_code == 409


def test_a_damaged_upload_is_named_whether_or_not_the_caller_waits(client):
    body = {"topic": TOPIC, "sources": [client.post("/sources", files={"file": ("a.pdf", b"no PDF")}).json()["id"]]}
    refused = client.post("/generate", json=body)
    assert refused.status_code == 400 and "a.pdf" in refused.json()["detail"]
    assert "a.pdf" in ending(client, client.post("/runs", json=body).json()["run_id"])["error"]


def test_check_gives_the_judge_the_lesson_and_its_sources(client, bench):
    cases, judge = [], bench.studio.evaluator
    bench.studio.evaluator = lambda case, runner: cases.append(case) or judge(case, runner)
    reply = client.post("/check", json={**BODY, "lesson": "Tanks hold water.", "only": ["C1"]}).json()
    assert [check["id"] for check in reply["checks"]] == ["C1", "C2", "C3", "C4", "C5", "C6"]
    assert (cases[0].text, len(cases[0].spans), cases[0].only) == ("Tanks hold water.", 30, ("C1",))


@pytest.mark.parametrize(
    "fault", ["per day", "bad key", "retired", "overloaded", "hang", "dropped", "blocked", "empty", "cut off"]
)
def test_a_providers_fault_is_one_message_without_the_key_and_the_run_resumes(fault, bench, monkeypatch, capfd):
    from program.models.models import Models

    key = "sk-stand-in-0123456789"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with StandIn(bench.answer, always=fault) as provider:
        settings = bench.studio.settings
        settings.model, settings.api_base, settings.model_retries = "openai/stand-in", provider.url(), 0
        settings.timeout = 0.2 if fault == "hang" else 60
        bench.studio.models = Models(settings)
        with serve(bench.studio) as client:
            reply = client.post("/generate", json=BODY)
            record = reply.json()
            assert (reply.status_code, record["status"], record["lesson"]) == (502, "GENERATION_ERROR", None)
            assert "Unexpected" not in record["error"]
            shown = reply.text + client.get(f"/lessons/{record['run_id']}").text + "".join(capfd.readouterr())
            assert key not in shown and "Traceback" not in shown
            if fault != "hang":
                provider.always, provider.faults = None, ["thinking"]
                client.post(f"/runs/{record['run_id']}/resume")
                assert ending(client, record["run_id"])["status"] == "SHIPPED"
