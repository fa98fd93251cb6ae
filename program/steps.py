"""The steps of a run, in order: gather, write and repair, review, quiz, outcome."""

from collections.abc import Callable
from functools import partial
from itertools import count

from pydantic import BaseModel

from program import verdict
from program.attempts import Attempts, Version
from program.checks.text import squash
from program.demo import plant
from program.edits import read_edit, with_issues
from program.run import Run, now
from signatures.errors import Cancelled, InputError
from signatures.lesson import Brief, Lesson
from signatures.quiz import Question
from signatures.runs import Record, Status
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


def teach(run: Run, start: Start, review: Review | None) -> None:
    record = run.record
    inputs = run.step("gather", "Reading the sources", Inputs, lambda: _gather(run, start))
    record.sources, record.research_notes = inputs.material.sources, inputs.material.notes
    record.evidence = [span.id for span in inputs.material.spans]
    attempts = Attempts(run, inputs.brief, inputs.material.spans)
    version = _first_version(attempts, start)
    if not (version.edited or run.steps.get("learnt")):
        run.steps["learnt"] = "yes"
        run.studio.failures.learn(
            [check for attempt in record.attempts for check in verdict.failed(attempt)],
            [pattern for attempt in record.attempts for pattern in attempt.rejected],
        )
    for round in count(1):
        name = f"review-{round}"
        if not (review or run.steps.get(name)):
            break
        shown = record.model_copy(update=_outcome(version))
        revision = run.step(name, "Waiting for your review", Revision, partial(_ask, review, shown))
        if revision == Revision():
            record.approved = record.approved or (now() if review else "")
            break
        version = _revise(attempts, version.lesson, revision)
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
    material = start.material or gather(request, studio.settings, studio.embedder, run.runner)
    seen = set(start.seen)
    brief = Brief(
        topic=request.topic,
        audience=request.audience,
        must_cover=request.must_cover,
        pitfalls=studio.failures.pitfalls(),
        new_spans=[span.id for span in material.spans if seen and span.id not in seen],
    )
    return Inputs(brief=brief, material=material)


def _first_version(attempts: Attempts, start: Start) -> Version:
    run, brief, spans, earlier = attempts.run, attempts.brief, attempts.spans, start.lesson
    if earlier and start.revision != Revision():
        return _revise(attempts, earlier, start.revision)
    if earlier:
        version = attempts.improve(
            "Bringing the lesson up to date",
            lambda: attempts.generator.refresh(brief, spans, earlier.model_copy(deep=True), run.runner),
            earlier,
        )
        version.cut_issues = list(dict.fromkeys([*version.cut_issues, *verdict.earlier_cuts(earlier)]))
        return version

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
    text = squash(" ".join(statement.text for statement in lesson.statements if statement.proved))
    standing = [question for question in keep if question.evidence and squash(question.evidence) in text]

    def work() -> Quiz:
        if keep and standing == keep:  # nothing that the quiz rests on has changed, so even a short one stays
            return Quiz(questions=keep)
        return Quiz(questions=run.studio.quizmaker(lesson=lesson, brief=brief, runner=run.runner, keep=keep))

    try:
        questions = run.step("quiz", "Writing and checking the quiz", Quiz, work).questions
    except Cancelled:
        raise
    except Exception as error:  # whatever it is, it must not cost the lesson
        retry = f"`lessonproof resume {run.record.run_id}` tries the quiz again."
        left = f"keeps {len(standing)} questions of its earlier quiz" if standing else "has no quiz"
        run.notice(f"The lesson {left}. {run.explain(error)} {retry}")
        return standing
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
