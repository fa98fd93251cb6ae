"""Decides whether a request may reach the service at all."""

import hmac
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from delivery.service.uploads import MAX_FILE_BYTES
from knowledge.addresses import is_loopback

COOKIE = "lessonproof"
SIGN_IN = "/sign-in"
MAX_BODY_BYTES = 2_000_000
_FORM_OVERHEAD = 10_000
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def session(token: str) -> str:
    """The cookie's value. Browsers send a cookie to every port of a host, so it is not the token itself."""
    return hmac.new(token.encode(), b"session", "sha256").hexdigest()


def wants_page(request: Request) -> bool:
    return request.method == "GET" and "text/html" in request.headers.get("accept", "")


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, sign_in_page: str) -> None:
        self.app, self.token, self.sign_in_page = app, token, sign_in_page

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request = Request(scope)
        limit = MAX_FILE_BYTES + _FORM_OVERHEAD if scope["path"] == "/sources" else MAX_BODY_BYTES
        too_large = f"The request is over the limit of {limit // 10**6} MB. Send a smaller file or text."
        received = 0

        async def counted() -> Message:
            """A chunked body declares no length."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._foreign(request) or self._unknown(request)
        if not refusal and int(request.headers.get("content-length", 0)) > limit:
            refusal = JSONResponse({"detail": too_large}, 413)
        await (refusal or self.app)(scope, counted, with_headers)

    def _foreign(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        # Another site's name can be made to resolve to this machine. A token defeats that; without one, the name must.
        if not self.token and not is_loopback(_name(host)):
            message = "This service answers only to localhost. To use another name, set LESSONPROOF_TOKEN."
            return JSONResponse({"detail": message}, 403)
        followed_link = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
        other_site = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed_link
        if other_site or (origin is not None and origin.lower().partition("://")[2] != host):
            return JSONResponse({"detail": "Another site's page may not use this service. Open it directly."}, 403)
        return None

    def _unknown(self, request: Request) -> Response | None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if (
            not self.token
            or (request.method, request.scope["path"]) == ("POST", SIGN_IN)
            or (scheme.lower() == "bearer" and same(given.strip(), self.token))
            or same(request.cookies.get(COOKIE, ""), session(self.token))
        ):
            return None
        headers = {"WWW-Authenticate": "Bearer"}
        if wants_page(request):
            return Response(self.sign_in_page, 401, headers, "text/html")
        return JSONResponse({"detail": "Send the service's token as `Authorization: Bearer TOKEN`."}, 401, headers)


def _name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
