"""Fetches pages within limits of time, size and address."""

import re
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urljoin

import httpx
from protego import Protego

from knowledge.addresses import FetchError, Origin, is_loopback, origin, public_addresses
from knowledge.documents import read_bytes
from signatures.errors import InputError
from signatures.sources import Document

AGENT = "Lessonproof"
MAX_REDIRECTS = 5
_OFFICE = "application/vnd.openxmlformats-officedocument"
SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "application/pdf": ".pdf",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
}


@dataclass(frozen=True)
class Reply:
    url: httpx.URL
    headers: httpx.Headers
    body: bytes
    charset: str | None


class Web:
    """Reaches public addresses, and the origins of the `trusted` URLs wherever they are.

    With `offline`, it reaches only trusted origins on this machine.
    """

    def __init__(
        self, seconds: float, size: int, contact: str | None, trusted: Iterable[str] = (), offline: bool = False
    ) -> None:
        self.seconds, self.size, self.offline = seconds, size, offline
        self.trusted: set[Origin] = set()
        for url in trusted:
            with suppress(FetchError):  # fetching it will say what is wrong
                self.trusted.add(origin(url))
        about = " ".join((contact or "lesson writer, run by its user").split())
        self.agent = f"{AGENT}/1 ({about}) httpx/{httpx.__version__}".encode()
        self._robots: dict[Origin, Protego] = {}

    def read(self, spec: str, crawling: bool = False) -> Document:
        """A page or file as a document. `crawling` is for URLs that no user chose: it obeys robots.txt."""
        url, _, selector = spec.partition("#")
        if re.match(r"\w+://[^/?]*@", url):
            raise InputError(
                "A URL with a name or password in it would be printed in citations. Save the page instead."
            )
        try:
            reply = self.fetch(url, crawling=crawling)
        except FetchError as error:
            raise InputError(f"Cannot fetch {url}: {error}.") from None
        kind = reply.headers.get("content-type", "").partition(";")[0].strip().lower()
        # Servers send Markdown and reST as plain text, and much else as plain bytes.
        suffix = SUFFIXES.get(kind) or PurePosixPath(reply.url.path).suffix or (".txt" if kind == "text/plain" else "")
        data = reply.body
        if reply.charset and kind.startswith("text/"):
            with suppress(LookupError, UnicodeError):
                data = data.decode(reply.charset).removeprefix("\ufeff").encode("utf-8-sig")
        return read_bytes(data, url, spec if "=" in selector else url, suffix)

    def fetch(self, url: str, crawling: bool = False) -> Reply:
        """Follows redirects, checking each address on the way. One time limit covers them all."""
        deadline = time.monotonic() + self.seconds
        for _ in range(MAX_REDIRECTS + 1):
            if crawling and not self._rules(url).can_fetch(url, AGENT):
                raise FetchError("the site's robots.txt does not allow it")
            reply = self.send("GET", url, deadline)
            if "location" not in reply.headers or reply.body:
                return reply
            try:
                url = urljoin(url, reply.headers["location"])
            except ValueError:
                raise FetchError("it redirects to an address that is not valid") from None
        raise FetchError(f"it redirects more than {MAX_REDIRECTS} times")

    def send(self, method: str, url: str, deadline: float | None = None, **content: Any) -> Reply:
        """One request. A redirect comes back with an empty body and is not followed."""
        deadline = deadline or time.monotonic() + self.seconds
        result: Future[Reply] = Future()

        def work() -> None:
            try:
                result.set_result(self._exchange(method, url, deadline, **content))
            except Exception as error:
                result.set_exception(error)

        # Socket timeouts restart at every byte and leave out the look-up, so the clock runs outside the request.
        threading.Thread(target=work, daemon=True).start()
        try:
            return result.result(deadline - time.monotonic())
        except (TimeoutError, httpx.TimeoutException):
            raise FetchError(f"it took over {self.seconds:g} s (LESSONPROOF_FETCH_TIMEOUT)") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise FetchError(f"the request failed ({error})") from None

    def _exchange(self, method: str, url: str, deadline: float, **content: Any) -> Reply:
        _, host, port = site = origin(url)
        if self.offline and not (site in self.trusted and is_loopback(host)):
            raise FetchError("--no-web keeps everything on this machine. Save the page as a file, or allow the web")
        target = httpx.URL(url)
        name = target.raw_host.decode()
        *spares, last = [name] if site in self.trusted else public_addresses(name, port)
        # A proxy would look the name up again, so only a trusted host may be reached through one.
        transport = None if site in self.trusted and not is_loopback(host) else httpx.HTTPTransport()
        headers = {b"Host": target.netloc, b"User-Agent": self.agent, b"Accept-Encoding": b"gzip"}
        with httpx.Client(transport=transport, headers=headers, timeout=self.seconds) as client:

            def ask(address: str) -> Reply:
                pinned = target.copy_with(host=address)
                request = client.build_request(method, pinned, extensions={"sni_hostname": name}, **content)
                with closing(client.send(request, stream=True)) as response:
                    return Reply(target, response.headers, self._body(response, deadline), response.charset_encoding)

            for address in spares:
                with suppress(httpx.ConnectError):
                    return ask(address)
            return ask(last)

    def _body(self, response: httpx.Response, deadline: float) -> bytes:
        if response.has_redirect_location:
            return b""
        if not response.is_success:
            wait = response.headers.get("retry-after", "")
            status = response.status_code
            reason = f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
            raise FetchError(reason, status, float(wait) if wait.isdecimal() else None)
        if "," in response.headers.get("content-encoding", ""):
            raise FetchError("it is compressed more than once")
        body = bytearray()
        for piece in response.iter_bytes():
            body += piece
            if len(body) > self.size:
                raise FetchError(f"it is larger than {self.size:,} bytes (LESSONPROOF_FETCH_BYTES)")
            if time.monotonic() > deadline:
                raise TimeoutError
        return bytes(body)

    def _rules(self, url: str) -> Protego:
        site = origin(url)
        if site not in self._robots:
            try:
                text = self.fetch(urljoin(url, "/robots.txt")).body.decode("utf-8-sig", "replace")
            except FetchError as error:
                # RFC 9309: a missing file allows everything, and an unreachable one nothing.
                if not 400 <= error.status < 500:
                    raise
                text = ""
            self._robots[site] = Protego.parse(text)
        return self._robots[site]
