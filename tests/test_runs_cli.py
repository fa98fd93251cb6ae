import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import cli
from lessonproof import Lessonproof, Status
from signatures.errors import ModelError
from tests.bench import TOPIC

FIVE = {"lesson.md", "lesson.html", "quiz.md", "rejection_log.json", "proof.json"}
HEAVY = ("dspy", "torch", "chromadb", "openvino", "sentence_transformers", "transformers", "numpy", "fastapi")


def invoke(*words, **options):
    return CliRunner().invoke(cli.cli, words, catch_exceptions=False, **options)


def run(*words, **options):
    return invoke("run", "--topic", TOPIC, "--source", "tanks.md", "--no-web", "--out", "out", *words, **options)


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def heavy_imports(*commands):
    """Runs the commands in a new process. Gives its stdout, and the model libraries that it imported."""
    script = (
        f"import sys, contextlib, cli\nfor words in {commands!r}:\n"
        "    with contextlib.suppress(SystemExit): cli.cli(words)\n"
        f"print([name for name in {HEAVY!r} if name in sys.modules])"
    )
    env = os.environ | {"PYTHONPATH": str(Path(cli.__file__).parent)}
    lines = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True, check=True)
    *output, imported = lines.stdout.splitlines()
    return output, imported


def test_quick_commands_and_usage_errors_import_no_model_library():
    usage = [["run"], ["run", "--topic", " "], ["run", "--topic", "Tides", "--no-web", "--source", "missing.md"]]
    assert heavy_imports(["--help"], ["history"], ["memory"], ["schedule", "list"], *usage)[1] == "[]"


def test_a_run_writes_five_files_and_prints_only_its_record(bench):
    result = run("--json")
    record = json.loads(result.stdout)
    assert (result.exit_code, set(snapshot(bench.out))) == (0, FIVE)
    assert (bench.out / "lesson.md").read_text() == record["lesson"] == invoke("show", record["run_id"][:6]).stdout
    assert json.loads((bench.out / "proof.json").read_text())["sources"][0]["location"] == "../tanks.md"
    assert record["run_id"] in invoke("history").stdout


def test_known_issues_are_reported_and_fail_only_under_strict(bench):
    bench.spoil(["write", "repair"], "tank number 2 ", "cistern number 2 ")
    result = run()
    assert result.exit_code == 0 and "Attempt 1: rejected" in result.stdout and "Mend it." in result.stdout
    assert run("--strict").exit_code == 1


def test_no_sources_exits_3_with_a_record(bench):
    result = run("--topic", "Medieval heraldry", "--json")
    assert (result.exit_code, json.loads(result.stdout)["status"], bench.calls) == (3, "NO_SOURCES", [])
    assert "--source" in result.stderr


def test_an_unwritable_folder_is_refused_before_any_model_call(bench):
    result = run("--out", "tanks.md/lesson")
    assert (result.exit_code, bench.calls) == (2, []) and "Cannot write" in result.stderr


def test_an_unjudged_draft_is_marked_and_replaces_nothing(bench):
    run()
    good = snapshot(bench.out)
    bench.fail("judge", ModelError("Down."))
    assert run().exit_code == 4
    assert good.items() <= snapshot(bench.out).items()
    assert (bench.out / "draft.unjudged.md").read_text().startswith("> **Unjudged draft.**")
    bench.fail("", None)
    assert invoke("resume").exit_code == 0 and set(snapshot(bench.out)) == FIVE


def test_running_again_keeps_an_edit_and_leaves_no_stale_quiz(bench):
    run()
    (bench.out / "lesson.md").write_bytes(b"My own words, caf\xe9.")
    result = run("--no-quiz")
    (kept,) = bench.out.glob("lesson.edited-*.md")
    assert kept.read_bytes() == b"My own words, caf\xe9." and kept.name in result.stderr
    assert not (bench.out / "quiz.md").exists() and list(bench.out.glob("versions/*/quiz.md"))


def test_a_full_disk_changes_no_file_and_loses_no_lesson(bench, monkeypatch):
    run()
    before, room = snapshot(bench.out), iter(range(6))
    bench.spoil(["write"], "animals", "goats")

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("memory.atomic.os.fsync", fsync)
        result = run()
    assert result.exit_code == 2 and "No space left" in result.stderr
    assert before.items() <= snapshot(bench.out).items() and not list(bench.out.rglob("*.part"))
    assert invoke("show", "--out", "elsewhere").exit_code == 0 and "goats" in Path("elsewhere/lesson.md").read_text()


def test_one_failing_topic_does_not_stop_the_rest(bench):
    Path("topics.txt").write_text(f"???\nMedieval heraldry\n{TOPIC}\n{TOPIC}?\n")
    result = invoke("run", "--topics", "topics.txt", "--source", "tanks.md", "--no-web", "--json")
    statuses = [json.loads(line)["status"] for line in result.stdout.splitlines()]
    assert (result.exit_code, statuses) == (3, ["REFUSED", "NO_SOURCES", "SHIPPED", "SHIPPED"])
    assert len(list(Path("output").glob("*/lesson.md"))) == 2


def test_a_review_that_was_quit_saves_nothing_and_is_asked_again(bench):
    assert run("--review", input="n\nShorter.\nq\n").exit_code == 130 and not bench.out.exists()
    result = invoke("resume", "--json", input="a\n")
    assert json.loads(result.stdout.splitlines()[-1])["approved"] and len(bench.studio.generator.given) == 1


@pytest.mark.parametrize("out", [None, Path("out")])
def test_the_python_entry_point_prints_nothing(bench, capsys, out):
    lessons = Lessonproof()
    lessons.studio = bench.studio
    assert lessons.run(TOPIC, bench.source, web=False, out=out).status is Status.SHIPPED
    assert (bench.out / "lesson.md").exists() == bool(out) and capsys.readouterr() == ("", "")
