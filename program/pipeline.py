"""From a topic to a finished record. The CLI, the service, the daily job and Python callers all come through here."""

import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import count

from pydantic import BaseModel

from memory.runs import new_run_id
from program import verdict
from program.attempts import Attempts, Version
from program.demo import plant
from program.edits import read_edit, with_issues
from program.rubric import RUBRIC
from program.run import Run
from program.studio import Studio
from program.topics import clean_request
from program.tracing import configure, span
from signatures.errors import Cancelled, InputError, LessonproofError, NoSources
from signatures.events import Emit, Finished, ignore
from signatures.lesson import Brief, Lesson
from signatures.quiz import Question
from signatures.runs import Record, Request, Status
from signatures.sources import Material

MAX_NOTE_CHARACTERS = 2_000
MAX_EDIT_CHARACTERS = 100_000


class Revision(BaseModel):
    """A reviewer's answer: a note, an edited text, or neither, which approves the lesson."""

    note: str = ""
    edited: str | None = None


Review = Callable[[Record], Revision]


class Start(BaseModel):
    """What a run begins from, beyond its request."""

    material: Material | None = None
    lesson: Lesson | None = None
    """An earlier lesson: revised as `revision` asks, or else refreshed from the material."""
    revision: Revision = Revision()
    seen: list[str] = []
    """The ids of the spans that it was written from."""
    quiz: list[Question] = []
    reviewed: bool = False


class Inputs(BaseModel):
    """Frozen with the run, so that a resume asks the same questions even if sources or memory have changed."""

    brief: Brief
    material: Material


class Quiz(BaseModel):
    questions: list[Question]


def run_lesson(
    studio: Studio,
    request: Request,
    emit: Emit = ignore,
    stop: threading.Event | None = None,
    review: Review | None = None,
    run_id: str | None = None,
    start: Start | None = None,
) -> Record:
    """Raises InputError for bad input and Cancelled when stopped. Any other failure is the record's status."""
    start = (start or Start()).model_copy(update={"reviewed": review is not None})
    request = request if start.material else clean_request(request)
    record = Record(
        run_id=run_id or new_run_id(),
        status=Status.RUNNING,
        topic=request.topic,
        request=request,
        rubric=RUBRIC,
        program=studio.program_name(request.model),
        started=now(),
    )
    with studio.runs.claim(record.run_id):
        run = Run(studio, record, emit, stop)
        _announce(run)
        run.save()
        run.steps["start"] = start.model_dump_json()
        return _carry_out(run, start, review)


def resume_lesson(
    studio: Studio,
    run_id: str,
    emit: Emit = ignore,
    stop: threading.Event | None = None,
    review: Review | None = None,
    model: str | None = None,
) -> Record:
    """Go on from the last saved model reply. `review` is used if the run was started with a review."""
    run_id = studio.runs.get(run_id).run_id
    with studio.runs.claim(run_id):
        record, steps = studio.runs.get(run_id), studio.runs.journal(run_id, "steps")
        if record.lesson and (steps.get("quiz") or not record.request.quiz):
            emit(Finished(record=record))
            return record
        start = Start.model_validate_json(steps.get("start") or "{}")
        record.request.model = model or record.request.model
        record.status, record.error, record.notices = Status.RUNNING, None, []
        run = Run(studio, record, emit, stop)
        _announce(run)
        return _carry_out(run, start, review if start.reviewed else None)


def revise_lesson(
    studio: Studio,
    run_id: str,
    note: str = "",
    edited: str | None = None,
    emit: Emit = ignore,
    stop: threading.Event | None = None,
    new_id: str | None = None,
) -> Record:
    """Send a finished lesson back with a note, or judge an edit of it. This is a new run; the old one stays."""
    record = studio.runs.get(run_id)
    inputs = studio.runs.journal(record.run_id, "steps").get("gather")
    if not (record.structure and inputs):
        raise InputError(f"Run {record.run_id} has no lesson to revise: it is {record.status}.")
    revision = check_revision(Revision(note=note, edited=edited))
    if revision == Revision():
        raise InputError("Give a note or an edited lesson.")
    material = Inputs.model_validate_json(inputs).material
    start = Start(material=material, lesson=record.structure, revision=revision, quiz=record.quiz)
    return run_lesson(studio, record.request, emit, stop, run_id=new_id, start=start)


def check_revision(revision: Revision) -> Revision:
    note, edited = revision.note.strip(), revision.edited
    if note and edited is not None:
        raise InputError("Give a note or an edited lesson, not both.")
    if len(note) > MAX_NOTE_CHARACTERS:
        raise InputError(f"The note is over {MAX_NOTE_CHARACTERS:,} characters. Shorten it.")
    if edited is not None:
        if not edited.strip() or len(edited) > MAX_EDIT_CHARACTERS:
            raise InputError(f"An edited lesson must hold between 1 and {MAX_EDIT_CHARACTERS:,} characters.")
        edited = "\n".join(edited.removeprefix("\ufeff").splitlines()) + "\n"
    return Revision(note=note, edited=edited)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _announce(run: Run) -> None:
    studio, record = run.studio, run.record
    configure(studio.settings)
    for line in studio.models.describe(record.request.model):
        run.notice(line)
    record.models = studio.models.names(record.request.model)
    record.settings_hash = studio.settings.fingerprint()
    if record.program != "default":
        run.notice(f"Using the compiled program {record.program}.")


def _carry_out(run: Run, start: Start, review: Review | None) -> Record:
    record = run.record
    try:
        with span("run", run_id=record.run_id, program=record.program) as note:
            _teach(run, start, review)
            note(status=record.status.value, attempts=len(record.attempts))
    except (KeyboardInterrupt, Cancelled):
        _interrupt(run, None)
        raise Cancelled(f"Stopped. `lessonproof resume {record.run_id}` goes on from here.") from None
    except (InputError, OSError) as error:
        if not run.runner.usage.requests and not record.usage.requests and isinstance(error, InputError):
            with suppress(InputError):
                run.studio.runs.delete(record.run_id)  # nothing was done, so there is nothing to resume
            raise
        _interrupt(run, str(error))
        raise InputError(f"{error} Then `lessonproof resume {record.run_id}` goes on from here.") from None
    except NoSources as error:
        record.status, record.error = Status.NO_SOURCES, str(error)
    except Exception as error:
        record.status, record.error = run.status_on_failure, _explain(run, error)
    run.save()
    run.emit(Finished(record=record))
    return record


def _interrupt(run: Run, error: str | None) -> None:
    run.record.status, run.record.error = Status.INTERRUPTED, error
    with suppress(InputError):  # on a full disk; an unclaimed RUNNING run reads as interrupted anyway
        run.save()


def _explain(run: Run, error: Exception) -> str:
    if isinstance(error, LessonproofError):
        return str(error)
    path = run.studio.settings.home / f"crash-{run.record.run_id}.txt"
    with suppress(OSError):
        path.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
    return f"Unexpected {type(error).__name__}: {error}. The details are in {path}."


def _teach(run: Run, start: Start, review: Review | None) -> None:
    record = run.record
    inputs = run.step("gather", "Reading the sources", Inputs, lambda: _gather(run, start))
    record.sources, record.research_notes = inputs.material.sources, inputs.material.notes
    record.evidence = [span.id for span in inputs.material.spans]
    attempts = Attempts(run, inputs.brief, inputs.material.spans)
    version = _first_version(attempts, start)
    if not (version.edited or run.steps.get("learnt")):
        run.steps["learnt"] = "yes"
        run.studio.failures.learn(check for attempt in record.attempts for check in verdict.failed(attempt))
    for round in count(1):
        name = f"review-{round}"
        if not (review or run.steps.get(name)):
            break
        shown = record.model_copy(update=_outcome(version))
        revision = run.step(name, "Waiting for your review", Revision, partial(_ask, review, shown))
        if revision == Revision():
            record.approved = record.approved or (now() if review else "")
            break
        version = _revise(attempts, version.lesson.model_copy(update={"known_issues": version.issues}), revision)
    if record.request.quiz:
        record.quiz = _make_quiz(run, inputs.brief, version.lesson, start.quiz)
    for name, value in _outcome(version).items():
        setattr(record, name, value)
    if run.steps.get("quiz") or not record.request.quiz:
        run.calls.clear()


def _ask(review: Review | None, record: Record) -> Revision:
    return check_revision(review(record)) if review else Revision()


def _gather(run: Run, start: Start) -> Inputs:
    from program.gather import gather

    studio, request = run.studio, run.record.request
    if start.revision.edited is None:
        run.runner.warm("teacher")
    brief = Brief(
        topic=request.topic,
        audience=request.audience,
        must_cover=request.must_cover,
        pitfalls=studio.failures.pitfalls(),
    )
    return Inputs(brief=brief, material=start.material or gather(request, studio.settings, studio.embedder, run.runner))


def _first_version(attempts: Attempts, start: Start) -> Version:
    run, brief, spans, earlier = attempts.run, attempts.brief, attempts.spans, start.lesson
    if earlier and start.revision != Revision():
        return _revise(attempts, earlier, start.revision)
    if earlier:
        return attempts.improve(
            "Rewriting what the sources changed",
            lambda: attempts.generator.refresh(brief, spans, earlier.model_copy(deep=True), run.runner),
            earlier,
        )

    def write() -> Lesson:
        lesson = attempts.generator(brief=brief, spans=spans, runner=run.runner)
        if mode := run.studio.settings.demo_mode:
            lesson, planted = plant(mode, lesson, spans)
            run.notice(f"DEMO_MODE={mode} planted “{planted}” in the first draft. The judge is not told.")
        return lesson

    return attempts.improve("Writing the lesson", write)


def _revise(attempts: Attempts, lesson: Lesson, revision: Revision) -> Version:
    if revision.edited is not None:
        markdown = with_issues(revision.edited, [])
        return attempts.judge_edit(markdown, read_edit(markdown, lesson), lesson)
    brief, copy = attempts.brief.model_copy(update={"note": revision.note}), lesson.model_copy(deep=True)
    return attempts.improve(
        "Acting on the note",
        lambda: attempts.generator.repair(brief, attempts.spans, copy, [], attempts.run.runner),
        lesson,
    )


def _make_quiz(run: Run, brief: Brief, lesson: Lesson, keep: list[Question]) -> list[Question]:
    def work() -> Quiz:
        return Quiz(questions=run.studio.quizmaker(lesson=lesson, brief=brief, runner=run.runner, keep=keep))

    try:
        questions = run.step("quiz", "Writing and checking the quiz", Quiz, work).questions
    except Cancelled:
        raise
    except Exception as error:  # whatever it is, it must not cost the lesson
        retry = f"`lessonproof resume {run.record.run_id}` tries the quiz again."
        run.notice(f"The lesson has no quiz. {_explain(run, error)} {retry}")
        return []
    if len(questions) < (wanted := run.studio.settings.quiz_questions):
        run.notice(f"Only {len(questions)} of {wanted} quiz questions passed their check.")
    return questions


def _outcome(version: Version) -> dict[str, object]:
    """The fields of a record that ships `version`."""
    attempt, issues = version.attempt, version.issues
    markdown = with_issues(attempt.lesson, issues)
    checks = [check.model_copy(deep=True) for check in attempt.checks]
    for finding in (finding for check in checks for finding in check.findings if finding.line):
        finding.line = (finding.line or 0) + markdown.count("\n") - attempt.lesson.count("\n")  # below the box
    return {
        "status": Status.SHIPPED if verdict.passed(attempt) and not issues else Status.SHIPPED_WITH_KNOWN_ISSUES,
        "lesson": markdown,
        "structure": version.lesson.model_copy(update={"known_issues": issues}),
        "statements": version.lesson.statements,
        "checks": checks,
        "known_issues": issues,
        "best_attempt": attempt.number,
        "after_cut": attempt if version.cut else None,
    }
