"""Writes a run's files into its folder. Nothing there is lost: not an earlier version, and not a person's edit."""

import json
import os
import tempfile
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from memory.atomic import write_files
from memory.locks import hold
from memory.proofs import PROOF, dump_proof, read_proof
from program.markdown import render
from program.topics import same_topic, slug
from signatures.errors import InputError
from signatures.events import Emit, Notice, ignore
from signatures.proof import ProofFile
from signatures.runs import Record, Request, Status
from signatures.sources import digest

LESSON, PAGE, QUIZ, LOG = "lesson.md", "lesson.html", "quiz.md", "rejection_log.json"
DRAFT, FAILED_LOG, CHANGES = "draft.unjudged.md", "rejection_log.failed.json", "changes.md"
VERSIONS = "versions"
OUTPUT = Path("output")
UNJUDGED_MARK = "> **Unjudged draft.** Nothing below was checked. Do not give it to learners.\n\n"
_LOGGED = {
    *("format", "run_id", "status", "topic", "started", "error", "rubric", "program", "models", "settings_hash"),
    *("attempts", "best_attempt", "after_cut", "known_issues", "notices", "usage"),
}


def default_folder(topic: str, root: Path = OUTPUT) -> Path:
    """The topic's slug, made distinct if another topic's files are already there."""
    folder, distinct = root / slug(topic), root / slug(topic, distinct=True)
    for name in (PROOF, LOG):
        with suppress(OSError, ValueError, LookupError, TypeError):
            if not same_topic(json.loads((folder / name).read_bytes())["topic"], topic):
                return distinct
    return distinct if distinct.exists() else folder


def check_writable(folder: Path) -> None:
    """Refuse a folder before any work is spent on it. Leaves nothing behind."""
    try:
        existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        with suppress(FileNotFoundError):
            folder.stat()  # a name that is too long fails here
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another folder with --out.") from None


def contents(record: Record, folder: Path = Path(), survey: str = "") -> dict[str, str]:
    """The text of each file, by name. proof.json comes last, and gives its sources' paths from `folder`."""
    log = record.model_dump_json(include=_LOGGED, indent=1) + "\n"
    if not (record.lesson and record.structure):
        unjudged = [attempt.lesson for attempt in record.attempts if not attempt.judged]
        return {LOG: log} | ({DRAFT: UNJUDGED_MARK + unjudged[-1]} if unjudged else {})
    from delivery.pages.lesson import render_page
    from program.quiz.markdown import render_quiz

    files = {LESSON: record.lesson, PAGE: render_page(record)}
    if record.quiz:
        files[QUIZ] = render_quiz(record.topic, record.quiz)
    proof = ProofFile(
        run_id=record.run_id,
        topic=record.topic,
        audience=record.request.audience,
        must_cover=record.request.must_cover,
        lesson=record.structure,
        edited=None if record.lesson == render(record.structure) else record.lesson,
        checks=record.checks,
        quiz=record.quiz,
        sources=record.sources,
        files={name: digest(text) for name, text in files.items()},
        rubric=record.rubric,
        program=record.program,
        evidence=record.evidence,
        survey=survey,
    )
    # A record that was restored from its proof has no attempts, and must not empty the log.
    return files | ({LOG: log} if record.attempts else {}) | {PROOF: dump_proof(proof, folder)}


def restore(proof: ProofFile) -> Record:
    """A delivered lesson as a record, on a machine that does not have its run."""
    return Record(
        run_id=proof.run_id,
        status=Status.SHIPPED_WITH_KNOWN_ISSUES if proof.lesson.known_issues else Status.SHIPPED,
        request=Request(topic=proof.topic, audience=proof.audience, must_cover=proof.must_cover),
        lesson=proof.edited or render(proof.lesson),
        structure=proof.lesson,
        statements=proof.lesson.statements,
        known_issues=proof.lesson.known_issues,
        **proof.model_dump(include={"topic", "checks", "quiz", "sources", "rubric", "program", "evidence"}),
    )


def deliver(record: Record, folder: Path, emit: Emit = ignore, survey: str = "") -> list[Path]:
    """A run without a lesson leaves its log and its unjudged draft, and touches no file of a lesson that is there."""
    files = contents(record, folder, survey)
    try:
        with lock_folder(folder):
            if record.lesson:
                _replace_lesson(folder, files, emit)
            else:
                if (folder / PROOF).exists():
                    files[FAILED_LOG] = files.pop(LOG)
                write_files(folder, files)
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. The run is saved: "
            f"`lessonproof show {record.run_id} --out DIR` writes its files."
        ) from None
    return [folder / name for name in files]


def lock_folder(folder: Path) -> AbstractContextManager[None]:
    folder.mkdir(parents=True, exist_ok=True)
    return hold(folder / ".lock", 60, f"Another process is writing to {folder}. Try again when it has finished.")


def _replace_lesson(folder: Path, files: dict[str, str], emit: Emit) -> None:
    old = {
        name: (folder / name).read_bytes()
        for name in (LESSON, PAGE, QUIZ, LOG, CHANGES, PROOF)
        if (folder / name).exists()
    }
    changed = [name for name in (LESSON, PAGE, QUIZ) if name in old and old[name] != files.get(name, "").encode()]
    edited = [name for name in edited_files(folder) if name in changed]
    now = datetime.now(UTC).strftime("%Y%m%d-%H%M%S")
    stamp = next(s for n in count(1) if not (folder / VERSIONS / (s := now if n == 1 else f"{now}-{n}")).exists())
    # Edits stay in sight, beside the lesson. The copies come first, so they are on disk before anything is replaced.
    copies = {name: name.replace(".", f".edited-{stamp}.") for name in edited}
    kept = {copy: old[name] for name, copy in copies.items()}
    if edited or {LESSON, QUIZ} & set(changed):
        kept |= {f"{VERSIONS}/{stamp}/{name}": data for name, data in old.items()}
    write_files(folder, {**kept, **files})
    # These speak of an earlier run. A restored record is no new run.
    for name in ({QUIZ, DRAFT, FAILED_LOG, CHANGES} if LOG in files else {QUIZ}) - set(files):
        (folder / name).unlink(missing_ok=True)
    for name, copy in copies.items():
        emit(Notice(text=f"{folder / name} had been edited. That text is kept as {copy}."))


def edited_files(folder: Path) -> list[str]:
    """The files that are not as we delivered them. Without a readable proof.json, that is all of them."""
    try:
        proof = read_proof(folder / PROOF)
        # A lesson that was edited in review is a person's work too.
        delivered = proof.files | ({LESSON: ""} if proof.edited else {})
    except InputError:
        delivered = {}
    return [
        name
        for name in (LESSON, PAGE, QUIZ)
        if (folder / name).exists()
        and digest((folder / name).read_text(encoding="utf-8-sig", errors="replace")) != delivered.get(name)
    ]
