"""Finds the lesson to export. If a person has edited its lesson.md, the edit is judged first."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from delivery.files import LESSON, QUIZ, edited_files, restore
from knowledge.readers.encoding import decode
from memory.formats import read_small
from memory.proofs import PROOF, read_proof
from program.studio import Studio
from signatures.checks import Finding
from signatures.errors import InputError, ModelError
from signatures.events import Emit, Notice
from signatures.runs import Record
from signatures.sources import Material

if TYPE_CHECKING:
    from program.steps import Start

_EDIT_IN = "edit-in"
"""The journal entry that names the folder whose edited lesson a run judged."""


def locate(studio: Studio, target: str) -> tuple[Record, Path | None]:
    """The lesson as it was delivered, and its folder if that still holds it. `target` is a folder or a run."""
    path = Path(target)
    folder = path.parent if path.is_file() else path
    if folder.is_dir():
        if not (folder / PROOF).exists():
            raise InputError(f"{folder} has no {PROOF}. Name a folder that `lessonproof run` wrote, or a run's id.")
        return restore(read_proof(folder / PROOF)), folder
    record = studio.runs.get(target)
    if target == "last" and (edited := studio.runs.journal(record.run_id, "steps").get(_EDIT_IN)):
        # An earlier export made this run. Its edit may have been refused, or corrected since.
        return locate(studio, edited)
    with suppress(InputError):  # the folder is gone
        if record.out and read_proof(Path(record.out) / PROOF).run_id == record.run_id:
            return record, Path(record.out)
    return record, None


def judge_edit(studio: Studio, record: Record, folder: Path, emit: Emit, web: bool) -> Record:
    """`record` itself if lesson.md is as it was delivered; otherwise a new run that holds the edited text."""
    edited = edited_files(folder)
    if QUIZ in edited:
        emit(Notice(text=f"Edits to {QUIZ} are not exported: only checked questions are."))
    if LESSON not in edited:
        return record
    emit(Notice(text=f"{folder / LESSON} was edited, so it is judged again."))
    from program.pipeline import create_run, resume_lesson

    start = _start(studio, record, decode(read_small(folder / LESSON), LESSON), web)
    request = record.request.model_copy(update={"out": None, "quiz": bool(record.quiz)})
    run_id = create_run(studio, request, start).run_id
    studio.runs.journal(run_id, "steps")[_EDIT_IN] = str(folder.absolute())
    judged = resume_lesson(studio, run_id, emit)
    if judged.error:
        raise ModelError(f"The edit could not be judged, so nothing was exported. {judged.error}")
    return judged


def new_errors(before: Record, after: Record) -> list[Finding]:
    """The accuracy findings that an edit brought in."""

    def errors(record: Record) -> list[Finding]:
        return [finding for check in record.checks if check.id == "C1" for finding in check.findings]

    known = {finding.quote for finding in errors(before)}
    return [finding for finding in errors(after) if finding.quote not in known]


def _start(studio: Studio, record: Record, edited: str, web: bool) -> "Start":
    """The sources as they are now, as `check` reads them; or, if they are gone, as the run kept them."""
    from program.pipeline import revision_start
    from program.sources import reread
    from program.steps import Revision, Start, check_revision

    revision = check_revision(Revision(edited=edited))
    try:
        documents = reread(record.sources, studio.settings, web)
    except InputError as gone:
        with suppress(InputError):
            return revision_start(studio, record, revision)
        raise InputError(f"{gone} The edit cannot be judged without the sources that {PROOF} names.") from None
    material = Material(spans=[span for document in documents for span in document.spans], sources=record.sources)
    return Start(material=material, lesson=record.structure, revision=revision, quiz=record.quiz)
