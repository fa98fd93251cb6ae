import json
import shutil
from pathlib import Path

import pytest

from signatures.errors import ModelError
from tests.bench import FACTS, SOURCE, TOPIC
from tests.test_runs_cli import heavy_imports, invoke, snapshot


def add(*words):
    return invoke("schedule", "add", "--topic", TOPIC, "--source", "tanks.md", "--no-web", "--out", "out", *words)


def one_pass(*words):
    result = invoke("schedule", "run", "--json", *words)
    *_, last = map(json.loads, result.stdout.splitlines())
    return result.exit_code, last["action"], last["usage"]["requests"]


def lesson():
    return Path("out/lesson.md").read_text()


@pytest.fixture
def live(bench):
    """A subscription whose first lesson is delivered."""
    add()
    assert one_pass()[:2] == (0, "regenerated")
    bench.calls.clear()
    return bench


def test_with_nothing_changed_nothing_is_written(live):
    before = snapshot(live.out)
    assert one_pass() == one_pass("--check") == (0, "unchanged", 0)
    assert snapshot(live.out) == before


def test_lines_that_only_moved_update_citations_without_a_model(live):
    live.source.write_text(SOURCE.replace(FACTS[0], "") + "\n" + FACTS[0].replace(" the ", "\nthe "))
    assert one_pass("--check") == one_pass() == (0, "unchanged", 0)
    assert "[1] line 63" in lesson() and json.loads(Path("out/rejection_log.json").read_text())["attempts"]


def test_a_changed_number_rewrites_one_statement_and_is_reported(live, tmp_path):
    live.source.write_text(SOURCE.replace("101", "555"))
    before = snapshot(tmp_path)
    assert one_pass("--check") == (1, "stale", 0) and snapshot(tmp_path) == before
    assert one_pass()[:2] == (0, "regenerated")
    assert [job for job, _ in live.calls if job in ("write", "refresh")] == ["refresh"]
    assert "555" in lesson() and "101" in next(live.out.glob("versions/*/lesson.md")).read_text()
    assert "tanks.md, line 3" in (report := Path("out/changes.md").read_text()) and "became" in report
    assert one_pass() == (0, "unchanged", 0)


@pytest.mark.parametrize(("number", "asked_again"), [("101", True), ("130", False)])
def test_the_quiz_is_touched_only_if_it_rests_on_what_changed(live, number, asked_again):
    live.studio.settings.quiz_questions = 6
    live.source.write_text(SOURCE.replace(number, "555"))
    assert one_pass()[1] == "regenerated"
    assert any(job == "quiz" for job, _ in live.calls) == asked_again


def test_a_new_sentence_regenerates_but_is_not_stale(live):
    live.source.write_text(SOURCE + "\nEvery water tank needs a lid.\n")
    assert (one_pass("--check")[:2], one_pass()[:2]) == ((0, "unchanged"), (0, "regenerated"))


def test_an_unrelated_file_in_a_source_folder_costs_no_model_call(bench):
    Path("docs").mkdir()
    shutil.copy("tanks.md", "docs")
    invoke("schedule", "add", "--topic", TOPIC, "--source", "docs", "--no-web", "--out", "out")
    one_pass()
    Path("docs/chess.md").write_text("# Chess\n\nA bishop moves along a diagonal line of the chess board.\n")
    assert one_pass() == (0, "unchanged", 0)
    bench.studio.embedder = None  # the next pass must know that without it
    assert one_pass() == (0, "unchanged", 0)


def test_steps_in_another_order_are_stale(bench):
    def write(facts):
        bench.source.write_text("# Water tanks\n\n" + "".join(f"1. {fact}\n" for fact in facts))

    write(FACTS)
    add()
    one_pass()
    write([FACTS[1], FACTS[0], *FACTS[2:]])
    assert (one_pass("--check")[1], one_pass()[1], one_pass()[1]) == ("stale", "regenerated", "unchanged")


@pytest.mark.parametrize("cause", ["rubric", "program", "audience", "always"])
def test_other_reasons_to_regenerate(live, monkeypatch, cause):
    if cause == "rubric":
        monkeypatch.setattr("delivery.schedule.passes.RUBRIC", "next")
    elif cause == "program":
        proof = Path("out/proof.json")
        proof.write_text(json.dumps(json.loads(proof.read_text()) | {"program": "one that was rolled back"}))
    elif cause == "audience":
        add("--audience", "farmers")
    assert one_pass(*["--always"] * (cause == "always"))[1] == "regenerated"
    assert any(job == "write" for job, _ in live.calls) == (cause != "rubric")


def test_known_issues_are_tried_again(bench):
    bench.spoil(["write", "repair"], "tank number 2 ", "cistern number 2 ")
    add()
    one_pass()
    bench.spoil([], "", "")
    assert one_pass()[1] == "regenerated" and "Known issues" not in lesson()


def test_a_good_lesson_is_not_replaced_by_a_worse_one_or_an_error(live):
    before = snapshot(live.out)
    live.spoil(["write", "repair"], "tank number 2 ", "cistern number 2 ")
    assert one_pass("--always")[:2] == (0, "kept")
    live.fail("judge", ModelError("Down."))
    assert one_pass("--always")[:2] == (4, "error")
    assert snapshot(live.out) == before


def test_a_stale_lesson_is_mended_when_a_fresh_one_is_worse(live):
    live.source.write_text(SOURCE.replace("101", "555"))
    live.spoil(["write", "repair"], "tank number 2 ", "cistern number 2 ")
    assert one_pass("--always")[:2] == (0, "regenerated") and "555" in lesson() and "cistern" not in lesson()


def test_a_known_cut_stays_known_until_the_lesson_is_written_afresh(bench):
    bench.spoil(["write", "repair"], "holds 11", "holds 91")
    add()
    one_pass()
    bench.spoil([], "", "")
    bench.source.write_text(SOURCE.replace("101", "555"))
    assert one_pass()[1] == "regenerated" and "10 of 30 facts were cut" in lesson()
    assert one_pass()[1] == "regenerated" and "Known issues" not in lesson()


@pytest.mark.parametrize("edit", ["", "\nMy own words.\n"])
def test_a_lesson_that_no_longer_holds_is_marked_until_it_does(live, edit):
    Path("out/lesson.md").write_text(good := lesson() + edit)
    live.source.write_text(SOURCE.replace("101", "555"))
    live.fail("refresh", ModelError("Down."))
    assert one_pass()[:2] == one_pass()[:2] == (1, "stale")
    assert lesson().count("out of date") == 1 and lesson().endswith(edit)
    assert "out of date" in Path("out/lesson.html").read_text()
    live.source.write_text(SOURCE)
    assert one_pass() == (0, "unchanged", 0) and lesson() == good


def test_one_failure_shows_in_the_list_and_stops_no_other(bench):
    shutil.copy("tanks.md", "gone.md")
    invoke("schedule", "add", "--topic", "Old tanks", "--source", "gone.md", "--no-web")
    add()
    Path("gone.md").unlink()
    assert one_pass()[:2] == (2, "regenerated")
    assert "Old tanks: There is no file" in invoke("schedule", "list").stdout
    assert invoke("schedule", "remove", "old tanks").exit_code == 0 and one_pass()[0] == 0


def test_a_fresh_machine_needs_only_the_subscriptions_and_the_proof(bench, home, monkeypatch):
    add("--file", "lessons.toml")
    one_pass("--file", "lessons.toml")
    written = lesson()
    Path("clone/out").mkdir(parents=True)
    for name in ("lessons.toml", "tanks.md", "out/proof.json"):
        shutil.move(name, f"clone/{name}")
    shutil.rmtree(home)
    monkeypatch.chdir("clone")
    assert one_pass("--file", "lessons.toml", "--check") == (0, "unchanged", 0) and not home.exists()
    assert one_pass("--file", "lessons.toml") == (0, "unchanged", 0) and lesson() == written
    Path("tanks.md").write_text(SOURCE.replace("101", "555"))
    assert one_pass("--file", "lessons.toml")[1] == "regenerated" and "555" in lesson()


def test_a_hundred_unchanged_subscriptions_import_no_model_library(live):
    entries = (f'[[lesson]]\ntopic = "{TOPIC}"\nsources = "tanks.md"\nweb = false\nout = "o{n}"\n' for n in range(100))
    Path("many.toml").write_text("".join(entries))
    for n in range(100):
        shutil.copytree("out", f"o{n}")
    output, imported = heavy_imports(["schedule", "run", "--file", "many.toml"])
    assert (output, imported) == ([f"unchanged: {TOPIC}"] * 100, "[]")


def test_code_that_is_indented_otherwise_is_stale(bench):
    code = "# Water tanks\n\n```python\nfor tank in tanks:\n    fill(tank)\n{}close(tap)\n```\n\n"
    bench.source.write_text(code.format("    ") + "\n\n".join(FACTS))
    add()
    one_pass()
    bench.source.write_text(code.format("") + "\n\n".join(FACTS))
    assert (one_pass("--check")[1], one_pass()[1], one_pass()[1]) == ("stale", "regenerated", "unchanged")
