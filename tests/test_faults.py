"""Outages and a full disk, as the daily job and the service meet them."""

import json
import shutil
from pathlib import Path

import pytest

from program.models.models import Models
from signatures.errors import ModelError
from tests.bench import SOURCE, TOPIC
from tests.serving import ending, serve
from tests.standins import StandIn
from tests.test_runs_cli import invoke, snapshot
from tests.test_schedule import add, lesson, one_pass
from tests.test_service import BODY, start

KEY = "sk-stand-in-0123456789"


@pytest.fixture
def provider(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with StandIn(bench.answer) as provider:
        settings = bench.studio.settings
        settings.model, settings.api_base, settings.model_retries = "openai/stand-in", provider.url(), 0
        bench.studio.models = Models(settings)
        yield provider


def test_a_providers_fault_leaves_a_subscribed_lesson_alone(bench, provider, tmp_path):
    add()
    one_pass()
    before = snapshot(bench.out)
    for fault in (
        "per minute",
        "per day",
        "bad key",
        "retired",
        "overloaded",
        "dropped",
        "blocked",
        "empty",
        "cut off",
    ):
        provider.always = fault
        result = invoke("schedule", "run", "--always", "--json")
        outcome = json.loads(result.stdout)
        assert (result.exit_code, outcome["action"]) == (4, "error"), fault
        assert "Unexpected" not in outcome["error"] and KEY not in result.output
        assert outcome["error"] in invoke("schedule", "list").stdout
    assert snapshot(bench.out) == before
    assert not any(KEY.encode() in data for data in snapshot(tmp_path).values())


def test_the_next_pass_writes_a_quiz_that_an_outage_cost(bench):
    bench.fail("quiz", ModelError("Down."))
    add()
    one_pass()
    written = lesson()
    bench.spoil([], "", "")
    assert one_pass()[:2] == (0, "regenerated")
    assert Path("out/quiz.md").exists() and lesson() == written


def test_a_quiz_of_which_no_question_survived_is_not_tried_daily(bench):
    bench.studio.quizmaker = lambda **_: []
    add()
    one_pass()
    assert one_pass() == (0, "unchanged", 0)


def test_a_cited_file_that_cannot_be_read_is_an_error_not_a_change(bench):
    Path("docs").mkdir()
    shutil.copy("tanks.md", "docs")
    Path("docs/chess.md").write_text("# Chess\n\nA bishop moves along a diagonal line of the chess board.\n")
    invoke("schedule", "add", "--topic", TOPIC, "--source", "docs", "--no-web", "--out", "out")
    one_pass()
    before = snapshot(bench.out)
    Path("docs/tanks.md").write_text("")
    assert one_pass() == (2, "error", 0) and snapshot(bench.out) == before
    assert "tanks.md is empty" in invoke("schedule", "list").stdout
    Path("docs/tanks.md").write_text(SOURCE)
    Path("docs/chess.md").write_text("")
    assert one_pass() == (0, "unchanged", 0)


def test_export_finds_the_folder_of_a_lesson_that_the_daily_job_wrote(bench):
    add()
    one_pass()
    assert invoke("export", "--format", "gift").stdout.strip() == str(bench.out / "exports" / "quiz.gift.txt")


def test_the_service_waits_out_a_rate_limit(bench, provider):
    bench.studio.settings.model_retries, provider.faults = 1, ["per minute"]
    with serve(bench.studio) as client:
        record = client.post("/generate", json=BODY).json()
    assert record["status"] == "SHIPPED" and "rate limit" in " ".join(record["notices"])


def test_the_service_names_a_full_disk_and_resumes_afterwards(bench):
    database = bench.studio.runs.database

    def fill_the_disk(job, text):
        if job == "judge":
            with database.transaction() as db:
                db.execute("PRAGMA query_only = ON")  # SQLite refuses every write, as it does on a full disk
        return text

    bench.script = fill_the_disk
    with serve(bench.studio) as client:
        stopped = ending(client, run_id := start(client))
        assert (stopped["status"], stopped["lesson"]) == ("INTERRUPTED", None)
        assert "free disk space" in stopped["error"]
        assert client.post("/generate", json=BODY).status_code == 507
        database.connection = None
        assert client.post("/generate", json=BODY).status_code == 507
        database.connection = None
        bench.spoil([], "", "")
        client.post(f"/runs/{run_id}/resume")
        assert ending(client, run_id)["status"] == "SHIPPED"
