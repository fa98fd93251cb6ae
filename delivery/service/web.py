"""The web app's pages. Whatever they do, they do through the REST API."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse

from delivery.exports.formats import available
from delivery.pages.lesson import render_page
from delivery.pages.render import render
from delivery.service.api import TheDesk
from delivery.service.guard import COOKIE, SIGN_IN, same, session
from delivery.service.schemas import SignIn
from delivery.service.uploads import MAX_FILE_BYTES
from knowledge.documents import FORMATS
from knowledge.sentences import split_sentences
from signatures.runs import Status

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


@router.get("/")
def home(desk: TheDesk, topic: str = "", limit: Annotated[int, Query(ge=1, le=1000)] = 20) -> str:
    records = desk.list(limit + 1)
    return render(
        "app/home.html",
        topic=topic,
        records=records[:limit],
        more=min(limit * 5, 1000) if len(records) > limit else 0,
        can_resume=desk.can_resume,
        web=desk.web,
        suffixes=list(FORMATS),
        max_bytes=MAX_FILE_BYTES,
    )


@router.get("/lessons/{run_id}")
def lesson(run_id: str, desk: TheDesk) -> str:
    record = desk.get(run_id)
    if record.status is Status.RUNNING:
        return render("app/live.html", record=record)
    if not record.lesson:
        # Advice about a command-line flag is no use here; the page gives its own.
        first, *advice = split_sentences(record.error or "") or [""]
        cause = " ".join([first, *(sentence for sentence in advice if " --" not in sentence)])
        return render("app/stopped.html", record=record, cause=cause, resumable=desk.can_resume(record))
    return render_page(record, "app/review.html", formats=available(record), resumable=desk.can_resume(record))


@router.post(SIGN_IN, status_code=204, response_class=Response)
def sign_in(body: SignIn, desk: TheDesk, request: Request, response: Response) -> None:
    token = desk.studio.settings.token
    if not (token and same(body.token.strip(), token.get_secret_value())):
        raise HTTPException(401, "That is not the token. Ask whoever started the service for LESSONPROOF_TOKEN.")
    secure = request.url.scheme == "https"
    response.set_cookie(COOKIE, session(token.get_secret_value()), httponly=True, samesite="lax", secure=secure)
