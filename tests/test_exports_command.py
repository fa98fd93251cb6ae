import pytest
from click.testing import CliRunner

import cli
from delivery.outcome import save_files
from program.pipeline import run_lesson
from signatures.errors import ModelError
from signatures.events import ignore
from tests.bench import Bench


@pytest.fixture
def bench(settings, embedder, monkeypatch):
    bench = Bench(settings, embedder)
    bench.record = run_lesson(bench.studio, bench.request)
    save_files(bench.studio, bench.record, bench.out, ignore)
    monkeypatch.setattr("program.studio.Studio", lambda settings: bench.studio)
    bench.calls.clear()
    return bench


def export(*words):
    return CliRunner().invoke(cli.cli, ["export", *words], catch_exceptions=False)


def edit(bench, old, new):
    lesson = bench.out / "lesson.md"
    lesson.write_text(lesson.read_text().replace(old, new), encoding="utf-8-sig", newline="\r\n")


def test_an_unedited_lesson_is_exported_without_a_model(bench):
    assert len(export().stdout.split()) == len(list((bench.out / "exports").iterdir())) == 6
    assert export("out", "--format", "gift", "--out", "moodle").stdout == "moodle/quiz.gift.txt\n"
    assert not bench.calls
    assert "no proof.json" in export("moodle").stderr


@pytest.mark.parametrize("lost", ["nothing", "the source", "the run"])
def test_an_edit_is_judged_and_then_exported(bench, lost):
    edit(bench, "number 1 on the farm", "number 1 by the barn")
    if lost == "the source":
        bench.source.unlink()
    if lost == "the run":
        bench.studio.runs.delete(bench.record.run_id)
    assert export("out" if lost == "the run" else bench.record.run_id, "--format", "handout").exit_code == 0
    assert any(job == "judge" and "by the barn" in text for job, text in bench.calls)
    assert "by the barn" in (bench.out / "exports" / "handout.html").read_text()


def test_an_edit_that_is_wrong_or_unjudged_is_not_exported(bench):
    edit(bench, "101 litres", "999 litres")
    refused = export("out")
    assert refused.exit_code == 1 and "999 litres" in refused.stderr
    assert not (bench.out / "exports").exists()
    forced = export("out", "--force", "--out", "forced")
    assert forced.exit_code == 0 and "Known issue" in forced.stderr
    bench.fail("judge", ModelError("The model is down."))
    assert export("out", "--force").exit_code == 4
    assert not (bench.out / "exports").exists()


def test_a_refused_edit_is_not_let_through_as_the_last_run(bench):
    edit(bench, "101 litres", "999 litres")
    assert export().exit_code == export().exit_code == 1
    edit(bench, "999 litres", "101 full litres")
    assert export("--format", "handout").exit_code == 0
    assert "101 full litres" in (bench.out / "exports" / "handout.html").read_text()
