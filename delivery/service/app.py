"""Puts the service together, and turns every expected failure into one message."""

import socket
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from delivery.pages.render import render
from delivery.service import api, web
from delivery.service.desk import Desk
from delivery.service.guard import Guard, wants_page
from program.studio import Studio
from signatures.errors import Cancelled, InputError, LessonproofError, ModelError, StorageError

_STATUSES = {StorageError: 507, InputError: 400, Cancelled: 409, ModelError: 502}
_GRACE_SECONDS = 10


def create_app(studio: Studio, web_allowed: bool = True) -> FastAPI:
    # Whoever built the studio, a request must not reach a private address through a source.
    studio.settings.private_urls = False
    app = FastAPIOffline(
        title="Lessonproof",
        version="1",
        summary="Beginner lessons in which every fact is cited and checked.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
    )
    app.state.desk = Desk(studio, web_allowed)
    app.include_router(api.router)
    app.include_router(web.router)
    for kind in (HTTPException, RequestValidationError, LessonproofError, OSError):
        app.add_exception_handler(kind, _explain)
    token = studio.settings.token.get_secret_value() if studio.settings.token else None
    app.add_middleware(Guard, token=token, sign_in_page=render("app/sign_in.html"))
    return app


def _explain(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        status, message = 422, f"{'; '.join(map(_problem, error.errors()[:5]))}. /docs describes each request."
    elif isinstance(error, OSError):
        status, message = 507, f"The server cannot use its disk: {error.strerror}. Put that right, then try again."
    else:
        status, message = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 422), str(error)
    if wants_page(request):
        return HTMLResponse(render("app/error.html", message=message), status, headers)
    return JSONResponse({"detail": message}, status, headers)


def _problem(problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid" or isinstance(problem.get("input"), bytes):
        return "The body must be JSON, sent with `Content-Type: application/json`"
    return f"{' '.join(map(str, problem['loc'][1:] or problem['loc']))}: {problem['msg']}"


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        super().__init__(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_GRACE_SECONDS))
        self.desk: Desk = app.state.desk

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # uvicorn waits for open requests, and those wait for their runs, so the runs are stopped first.
        self.desk.jobs.close()
        await super().shutdown(sockets)
