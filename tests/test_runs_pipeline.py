import threading
from contextlib import suppress

import pytest

from program.pipeline import resume_lesson, revision_start, run_lesson
from program.steps import Revision
from signatures.errors import Cancelled, InputError, ModelError
from signatures.events import Finished, Notice
from signatures.patterns import Pattern
from signatures.runs import Status
from tests.bench import FACTS


def run(bench, **options):
    return run_lesson(bench.studio, bench.request, **options)


def test_a_clean_run_says_its_model_first_and_is_recorded(bench):
    events = []
    record = run(bench, emit=events.append)
    assert (record.status, len(record.attempts), len(record.quiz)) == (Status.SHIPPED, 1, 5)
    assert isinstance(events[0], Notice) and "Model" in events[0].text and isinstance(events[-1], Finished)
    assert all(statement.proved for statement in record.statements)
    assert record.usage.requests == len(bench.calls)
    assert bench.studio.runs.get(record.run_id) == record


def test_a_repair_gets_only_the_failed_checks_and_memory_warns_the_next_run(bench):
    bench.spoil(["write"], "101", "999")
    record = run(bench)
    assert (record.status, record.best_attempt, bench.studio.generator.given) == (Status.SHIPPED, 2, [["C1"]])
    assert len(record.attempts[1].changes) == 1
    run(bench)
    assert bench.studio.generator.briefs[-1].pitfalls == [Pattern.ADDED_CLAIM.advice]


def test_there_are_two_repairs_at_most_and_what_is_still_unproved_is_cut(bench):
    bench.script = lambda job, text: text.replace("101", str(900 + len(bench.calls)))
    record = run(bench)
    assert (record.status, len(record.attempts), len(record.statements)) == (Status.SHIPPED, 3, 29)
    assert record.lesson == record.after_cut.lesson and "number 1 " not in record.lesson


def test_repairs_stop_when_one_changes_nothing_and_the_issue_tops_the_lesson(bench):
    bench.spoil(["write", "repair"], "tank number 2 ", "cistern number 2 ")
    record = run(bench)
    assert (record.status, len(record.attempts)) == (Status.SHIPPED_WITH_KNOWN_ISSUES, 1)
    assert record.lesson.splitlines()[2] == "> **Known issues**" and "Jargon explained" in record.known_issues[0]


def test_a_repair_that_makes_things_worse_does_not_ship(bench):
    def repair(brief, spans, lesson, failed, runner):
        lesson.statements[len(failed[0].findings) + 5].text += " A cistern."
        return lesson

    bench.spoil(["write"], "tank number 2 ", "cistern number 2 ")
    bench.studio.generator.repair = repair
    record = run(bench)
    assert (len(record.attempts), record.best_attempt) == (3, 1) and "A cistern." not in record.lesson


def test_a_judge_that_fails_spends_no_repair_and_ships_nothing(bench):
    bench.script = lambda job, text: None if job == "judge" else text
    record = run(bench)
    assert (record.status, record.lesson, bench.studio.generator.given) == (Status.EVALUATION_ERROR, None, [])
    assert [attempt.judged for attempt in record.attempts] == [False]


@pytest.mark.parametrize("error", [ModelError("Quota spent."), ZeroDivisionError("a bug")])
def test_a_writer_that_fails_is_a_generation_error(bench, error):
    bench.fail("write", error)
    record = run(bench)
    assert record.status is Status.GENERATION_ERROR and str(error) in record.error
    assert bench.studio.runs.get("last").status is Status.GENERATION_ERROR


def test_a_lesson_with_nothing_proved_does_not_ship(bench):
    bench.spoil(["write", "repair"], "litres", "or 5 litres")
    assert run(bench).status is Status.GENERATION_ERROR


def test_a_quiz_failure_never_costs_the_lesson_and_resume_adds_the_quiz(bench):
    bench.fail("quiz", ModelError("Quota spent."))
    record = run(bench)
    assert (record.status, record.quiz) == (Status.SHIPPED, []) and "no quiz" in record.notices[-1]
    bench.script, bench.calls = (lambda job, text: text), []
    assert len(resume_lesson(bench.studio, record.run_id).quiz) == 5
    assert {job for job, _ in bench.calls} == {"quiz"}


def test_a_short_quiz_is_said_to_be_short(bench):
    bench.studio.settings.quiz_questions = 6
    assert "Only 5 of 6" in run(bench).notices[-1]


class Killed(BaseException):
    """Like a kill, it passes every handler, so nothing is saved on the way out."""


@pytest.mark.parametrize("error", [Killed, KeyboardInterrupt, ModelError])
@pytest.mark.parametrize("at", ["write", "judge", "repair", "quiz"])
def test_resume_after_a_stop_at_any_step_repeats_no_call(bench, at, error):
    def script(job, text):
        if job == at and (error is not ModelError or at != "write" or text == FACTS[10]):
            raise error("stop")
        return spoiled(job, text)

    def spoiled(job, text):
        return text.replace("101", "999") if job == "write" else text

    bench.script = script
    with suppress(Killed, Cancelled):
        run(bench)
    assert bench.studio.runs.get("last").status is not Status.RUNNING
    bench.source.unlink()
    bench.script = spoiled
    record = resume_lesson(bench.studio, "last")
    assert (record.status, len(record.attempts), len(record.quiz)) == (Status.SHIPPED, 2, 5)
    assert len(set(bench.calls)) == len(bench.calls) == record.usage.requests


def test_a_stopped_run_is_interrupted_and_a_live_one_cannot_be_resumed(bench):
    stop = threading.Event()
    stop.set()
    with pytest.raises(Cancelled, match="resume"):
        run(bench, stop=stop, run_id="a1")
    assert bench.studio.runs.get("a1").status is Status.INTERRUPTED
    with bench.studio.runs.claim("a1"), pytest.raises(InputError, match="still running"):
        resume_lesson(bench.studio, "a1")


def test_an_edit_in_review_is_judged_again_and_never_rewritten(bench):
    shown = []

    def review(record):
        shown.append(record)
        return Revision(edited=record.lesson.replace("101", "999")) if len(shown) == 1 else Revision()

    record = run(bench, review=review)
    assert [r.status for r in shown] == [Status.SHIPPED, Status.SHIPPED_WITH_KNOWN_ISSUES]
    assert record.approved and record.lesson.count("999") == 2 and not record.statements[0].proved


def test_a_note_makes_a_new_run_and_reaches_the_writer(bench):
    first = run(bench)
    start = revision_start(bench.studio, first, Revision(note="Shorter, please."))
    second = run_lesson(bench.studio, first.request, start=start)
    assert bench.studio.generator.briefs[-1].note == "Shorter, please."
    assert second.run_id != first.run_id and bench.studio.runs.get(first.run_id) == first
