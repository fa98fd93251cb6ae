"""The REST API."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Response, UploadFile
from fastapi import Request as HttpRequest
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from delivery.exports.formats import FORMATS, export
from delivery.files import contents
from delivery.service.desk import Desk
from delivery.service.jobs import Job
from delivery.service.schemas import Checked, Health, NewCheck, NewRun, RunSummary, SendBack, Teaching, Upload
from memory.runs import new_run_id
from program.sources import read_documents
from program.steps import Revision
from signatures.checks import SIX, Case
from signatures.errors import Cancelled
from signatures.events import Event, Finished, Judged
from signatures.runs import Record, Request, Status

_FAILURES = {
    Status.INTERRUPTED: (409, "The run was stopped, and can be resumed"),
    Status.NO_SOURCES: (422, "Nothing usable covers the topic, or the request is malformed"),
    Status.GENERATION_ERROR: (502, "A model failed; the run can be resumed"),
    Status.EVALUATION_ERROR: (502, "A model failed; the run can be resumed"),
}

router = APIRouter()


async def _desk(request: HttpRequest) -> Desk:
    return request.app.state.desk


TheDesk = Annotated[Desk, Depends(_desk)]


def _sources(desk: Desk, body: Teaching) -> list[str]:
    named = (s if isinstance(s, str) else desk.uploads.save(s.name, s.text.encode())[0] for s in body.sources)
    return [desk.uploads.resolve(source) for source in named]


def _start(desk: Desk, body: NewRun) -> tuple[Record, Job]:
    return desk.start(Request(**body.model_dump(exclude={"sources"}), sources=_sources(desk, body)))


@router.get("/health", tags=["Service"])
async def health(desk: TheDesk) -> Health:
    """Answers at once, even during a run."""
    working = [job.future.running() for job in desk.jobs.active().values()]
    return Health(running=working.count(True), waiting=working.count(False))


@router.post("/generate", tags=["Lessons"], responses={code: {"description": why} for code, why in _FAILURES.values()})
async def generate(body: NewRun, desk: TheDesk, response: Response) -> Record:
    """Write a lesson and wait for it. A run that fails also answers with its record, whose `error` says why."""
    queued, job = await run_in_threadpool(_start, desk, body)
    with suppress(Cancelled):
        await job.result()
    record = await run_in_threadpool(desk.get, queued.run_id)
    if record.status in _FAILURES:
        response.status_code = _FAILURES[record.status][0]
    return record


@router.post("/check", tags=["Lessons"])
async def check(body: NewCheck, desk: TheDesk) -> Checked:
    """Judge a lesson that you already have, and wait for the result."""
    sources, studio = await run_in_threadpool(_sources, desk, body), desk.studio

    def work(job: Job) -> Checked:
        documents = read_documents(sources, studio.settings, lambda _: None, desk.web)
        spans = [span for document in documents for span in document.spans]
        asked = body.model_dump(include={"topic", "audience", "must_cover"})
        case = Case(text=body.lesson, spans=spans, only=tuple(body.only) or SIX, **asked)
        judgement = studio.evaluator(case=case, runner=studio.models.runner(stop=job.stop))
        return Checked(checks=judgement.checks, rubric=judgement.rubric)

    return await desk.jobs.submit(new_run_id(), work).result()


@router.post("/sources", tags=["Lessons"], status_code=201)
def upload_source(file: UploadFile, desk: TheDesk) -> Upload:
    """Upload a document. Its id is a source, and `ID#pages=3-9` or `ID#chapter=Title` is part of one."""
    id, name = desk.uploads.save(file.filename or "", file.file.read())
    return Upload(id=id, name=name)


@router.post("/runs", tags=["Runs"], status_code=202)
def start_run(body: NewRun, desk: TheDesk) -> Record:
    """Start a run without waiting. Follow it at `/runs/{run_id}/events`."""
    return _start(desk, body)[0]


@router.get("/runs", tags=["Runs"])
def list_runs(desk: TheDesk, limit: Annotated[int, Query(ge=1, le=1000)] = 20) -> list[RunSummary]:
    """Newest first."""
    shared = set(RunSummary.model_fields)
    return [
        RunSummary(**record.model_dump(include=shared), resumable=desk.can_resume(record))
        for record in desk.list(limit)
    ]


@router.get("/runs/{run_id}", tags=["Runs"])
def get_run(run_id: str, desk: TheDesk) -> Record:
    return desk.get(run_id)


@router.get("/runs/{run_id}/events", tags=["Runs"], response_class=StreamingResponse)
def follow_run(run_id: str, desk: TheDesk, last_event_id: Annotated[int, Header(ge=-1)] = -1) -> Response:
    """Server-sent events, from the first or after `Last-Event-ID`. The last is `finished`, with the record."""
    record = desk.get(run_id)
    job = desk.jobs.get(record.run_id)

    def message(event: Event, number: int | None = None) -> str:
        return (
            "" if number is None else f"id: {number}\n"
        ) + f"event: {event.type}\ndata: {event.model_dump_json()}\n\n"

    async def stream() -> AsyncIterator[str]:
        if job:
            async for number, event in job.follow(last_event_id + 1):
                yield message(event, number) if event else ": still working\n\n"
        else:  # it ran before a restart, or in another process
            for attempt in record.attempts:
                if attempt.judged:
                    yield message(Judged(attempt=attempt))
        latest = await run_in_threadpool(desk.get, record.run_id)
        if latest.status is not Status.RUNNING:
            yield message(Finished(record=latest))

    return StreamingResponse(stream(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


@router.post("/runs/{run_id}/cancel", tags=["Runs"], status_code=202)
def cancel_run(run_id: str, desk: TheDesk) -> Record:
    """Stop a run. Its work so far is kept."""
    return desk.cancel(run_id)


@router.post("/runs/{run_id}/resume", tags=["Runs"], status_code=202)
def resume_run(run_id: str, desk: TheDesk) -> Record:
    """Go on with a run that was stopped or whose model failed. No model call is repeated."""
    return desk.resume(run_id)


@router.post("/runs/{run_id}/approve", tags=["Runs"])
def approve_run(run_id: str, desk: TheDesk) -> Record:
    return desk.approve(run_id)


@router.post("/runs/{run_id}/revise", tags=["Runs"], status_code=202)
def revise_run(run_id: str, body: SendBack, desk: TheDesk) -> Record:
    """Send a lesson back with a note, or have an edit judged. This starts a new run; the old one stays."""
    return desk.revise(run_id, Revision(note=body.note, edited=body.edited))


@router.get("/runs/{run_id}/files/{name}", tags=["Runs"], response_class=Response)
def download(run_id: str, name: str, desk: TheDesk) -> Response:
    """One of a run's files, such as `lesson.html`, or an export, such as `handout.docx`."""
    record, exports = desk.finished(run_id), [file for files in FORMATS.values() for file in files]
    files = {name: export(record, name)} if name in exports else contents(record)
    if name not in files:
        raise HTTPException(404, f"There is no such file. Ask for one of: {', '.join([*files, *exports])}.")
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return Response(files[name], media_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})
