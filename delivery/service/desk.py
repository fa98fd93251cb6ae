"""What the service does with runs. The REST API and the web app both come here."""

from contextlib import suppress

from fastapi import HTTPException

from delivery.service.jobs import Job, Jobs
from delivery.service.uploads import Uploads
from memory.runs import UNFINISHED
from program.pipeline import create_run, resume_lesson, revision_start
from program.run import now
from program.steps import Revision, Start
from program.studio import Studio
from signatures.errors import InputError, StorageError
from signatures.events import Event, Finished
from signatures.runs import Record, Request, Status


class Desk:
    def __init__(self, studio: Studio, web: bool) -> None:
        self.studio, self.web = studio, web
        self.jobs = Jobs(studio.settings.queue_size)
        self.uploads = Uploads(studio.settings.home / "uploads")

    def get(self, run_id: str) -> Record:
        active = self.jobs.active()
        try:
            record = self.studio.runs.get(run_id)
        except StorageError:
            raise
        except InputError as error:
            raise HTTPException(404, str(error)) from None
        if record.status is Status.INTERRUPTED and (job := self.jobs.get(record.run_id)):
            record.error = record.error or job.error
        return self._current(record, active)

    def list(self, limit: int) -> list[Record]:
        active = self.jobs.active()
        return [self._current(record, active) for record in self.studio.runs.list(limit)]

    def start(self, request: Request, start: Start | None = None) -> tuple[Record, Job]:
        """The run is on disk before it waits, so a restart can resume it."""
        with self.jobs.lock:
            self.jobs.require_room()
            request = request.model_copy(update={"web": request.web and self.web, "out": None})
            return self._queue(create_run(self.studio, request, start))

    def revise(self, run_id: str, revision: Revision) -> Record:
        record = self.finished(run_id)
        return self.start(record.request, revision_start(self.studio, record, revision))[0]

    def resume(self, run_id: str) -> Record:
        record = self.get(run_id)
        if not self.can_resume(record):
            raise HTTPException(409, f"Run {record.run_id} is {record.status}, so there is nothing to resume.")
        if record.request.web and not self.web:
            record.request.web = False
            self.studio.runs.save(record)
        return self._queue(record)[0]

    def cancel(self, run_id: str) -> Record:
        record = self.get(run_id)
        job = self.jobs.active().get(record.run_id)
        if not job:
            raise HTTPException(409, f"This service is not working on run {record.run_id}, so it cannot stop it.")
        job.cancel()
        return self.get(record.run_id)

    def approve(self, run_id: str) -> Record:
        record = self.finished(run_id)
        record.approved = record.approved or now()
        self.studio.runs.save(record)
        return record

    def finished(self, run_id: str) -> Record:
        record = self.get(run_id)
        if not record.lesson or record.status is Status.RUNNING:
            advice = "Resume it first." if self.can_resume(record) else "Wait for it, or start another run."
            raise HTTPException(409, f"Run {record.run_id} has no finished lesson: it is {record.status}. {advice}")
        return record

    def can_resume(self, record: Record) -> bool:
        """A lesson whose quiz failed counts too."""
        if record.lesson and record.request.quiz and record.status is not Status.RUNNING:
            return not (record.quiz or self.studio.runs.journal(record.run_id, "steps").get("quiz"))
        return record.status in UNFINISHED

    def _queue(self, record: Record) -> tuple[Record, Job]:
        job = self.jobs.submit(record.run_id, lambda job: self._work(record, job))
        return self._current(record, {record.run_id: job}), job

    def _work(self, record: Record, job: Job) -> None:
        def emit(event: Event) -> None:
            if not isinstance(event, Finished):  # a stream ends with the stored record, however the run ended
                job.emit(event)

        try:
            resume_lesson(self.studio, record.run_id, emit, job.stop)
        except StorageError as error:
            job.error = str(error)
            raise
        except InputError as error:
            # The pipeline forgets a run whose input was bad, but its page must be able to say why.
            with suppress(InputError):
                record = self.studio.runs.get(record.run_id)
            if not record.lesson and record.status is not Status.RUNNING:  # another process may have it
                self.studio.runs.save(
                    record.model_copy(update={"status": Status.GENERATION_ERROR, "error": str(error)})
                )
            raise

    @staticmethod
    def _current(record: Record, active: dict[str, Job]) -> Record:
        """A run that waits in the queue is stored as stopped, which is what it is after a restart."""
        return (
            record.model_copy(update={"status": Status.RUNNING, "error": None}) if record.run_id in active else record
        )
