"""From a topic to a finished record. The CLI, the service, the daily job and Python callers all come through here."""

import threading
from contextlib import suppress

from memory.runs import new_run_id
from program.rubric import RUBRIC
from program.run import Run, now
from program.steps import Inputs, Review, Revision, Start, check_revision, teach
from program.studio import Studio
from program.topics import clean_request
from program.tracing import configure, span
from signatures.errors import Cancelled, InputError, NoSources, StorageError
from signatures.events import Emit, Finished, ignore
from signatures.runs import Record, Request, Status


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
    return resume_lesson(studio, create_run(studio, request, start, run_id).run_id, emit, stop, review)


def create_run(studio: Studio, request: Request, start: Start | None = None, run_id: str | None = None) -> Record:
    """Check a request and save it as a run for `resume_lesson` to carry out. Loads no model."""
    start = start or Start()
    # Where the material is at hand, its files need not exist any more.
    request = request if start.material else clean_request(request)
    studio.models.describe(request.model)  # refuses a bad model name or a missing key
    record = Record(
        run_id=run_id or new_run_id(), status=Status.INTERRUPTED, topic=request.topic, request=request, started=now()
    )
    studio.runs.save(record)
    studio.runs.journal(record.run_id, "steps")["start"] = start.model_dump_json()
    return record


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
        record.error, record.notices = None, []
        if not record.lesson:  # one that lacks only its quiz stays shipped, whatever happens now
            record.status, record.out = Status.RUNNING, None
        run = Run(studio, record, emit, stop)
        _announce(run)
        return _carry_out(run, start, review if start.reviewed else None)


def revision_start(studio: Studio, record: Record, revision: Revision) -> Start:
    """Begins a new run that acts on a note or judges an edit. The old run stays."""
    inputs = studio.runs.journal(record.run_id, "steps").get("gather")
    if not (record.structure and inputs):
        raise InputError(f"Run {record.run_id} has no lesson to revise: it is {record.status}.")
    if (revision := check_revision(revision)) == Revision():
        raise InputError("Give a note or an edited lesson.")
    material = Inputs.model_validate_json(inputs).material
    return Start(material=material, lesson=record.structure, revision=revision, quiz=record.quiz)


def _announce(run: Run) -> None:
    studio, record = run.studio, run.record
    configure(studio.settings)
    for line in studio.models.describe(record.request.model):
        run.notice(line)
    record.models = studio.models.names(record.request.model)
    record.rubric, record.program = RUBRIC, studio.program_name(record.request.model)
    record.settings_hash = studio.settings.fingerprint()
    if record.program != "default":
        run.notice(f"Using the compiled program {record.program}.")
    elif outdated := studio.adopted(record.request.model):
        run.notice(f"The program {outdated} was compiled for another release and is not used. Run `optimize` again.")


def _carry_out(run: Run, start: Start, review: Review | None) -> Record:
    record = run.record
    try:
        with span("run", run_id=record.run_id, program=record.program) as note:
            teach(run, start, review)
            note(status=record.status.value, attempts=len(record.attempts))
    except (KeyboardInterrupt, Cancelled):
        _interrupt(run, None)
        raise Cancelled(f"Stopped. `lessonproof resume {record.run_id}` goes on from here.") from None
    except (InputError, OSError) as error:
        kind = StorageError if isinstance(error, StorageError | OSError) else InputError
        if not run.usage().requests and kind is InputError:
            with suppress(InputError):
                run.studio.runs.delete(record.run_id)  # nothing was done, so there is nothing to resume
            raise
        _interrupt(run, str(error))
        raise kind(f"{error} Then `lessonproof resume {record.run_id}` goes on from here.") from None
    except NoSources as error:
        record.status, record.error = Status.NO_SOURCES, str(error)
    except Exception as error:
        record.status, record.error = run.status_on_failure, run.explain(error)
    run.save()
    run.emit(Finished(record=record))
    return record


def _interrupt(run: Run, error: str | None) -> None:
    if not run.record.lesson:
        run.record.status, run.record.error = Status.INTERRUPTED, error
    with suppress(InputError):  # on a full disk; an unclaimed RUNNING run reads as interrupted anyway
        run.save()
