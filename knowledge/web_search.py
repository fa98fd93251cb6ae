"""The search services. Each finds the URLs for a query."""

import html
import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote, urlencode, urljoin

from pydantic import BaseModel, ValidationError

from knowledge.addresses import FetchError
from knowledge.documents import read_bytes
from knowledge.web import Reply, Web
from signatures.errors import InputError
from signatures.sources import Document

RESULTS = 5
TRIES = 3
BUSY_SECONDS = 5.0
Pause = Callable[[float], None]


class _Hit(BaseModel):
    title: str = ""
    link: str = ""


class _Hits(BaseModel):
    """Wikipedia's list is `search` and Serper's is `organic`."""

    search: list[_Hit] = []
    organic: list[_Hit] = []


class _Article(BaseModel):
    title: str
    text: str
    properties: dict[str, Any] | list[Any] = {}


class Service:
    name: str

    def __init__(self, web: Web, endpoint: str, max_wait: float, pause: Pause) -> None:
        self.web, self.endpoint, self.max_wait, self.pause = web, endpoint, max_wait, pause

    def search(self, query: str) -> list[str]:
        """URLs, best first. Raises FetchError when the service fails."""
        try:
            return self._search(query)[:RESULTS]
        except ValidationError:
            raise FetchError("its reply was not a list of results") from None

    def _search(self, query: str) -> list[str]:
        raise NotImplementedError

    def _call(self, request: Callable[[], Reply], tries: int = TRIES) -> dict[str, Any]:
        """A JSON reply. A busy service is asked again after the wait that it names."""
        try:
            return _parse(request())
        except FetchError as error:
            wait = min(BUSY_SECONDS, self.max_wait) if error.wait is None else error.wait
            if error.status not in (429, 503) or tries == 1 or wait > self.max_wait:
                raise
        self.pause(wait)
        return self._call(request, tries - 1)


def _parse(reply: Reply) -> dict[str, Any]:
    try:
        data = json.loads(reply.body)
    except ValueError:
        data = None
    if not isinstance(data, dict):
        raise FetchError("its reply was not a JSON object")
    # MediaWiki reports errors with status 200.
    if isinstance(error := data.get("error"), dict):
        raise FetchError(str(error.get("info", error)).rstrip("."), 429 if error.get("code") == "ratelimited" else 0)
    return data


class Wikipedia(Service):
    """The MediaWiki Action API, one request at a time, as its etiquette asks."""

    name = "Wikipedia"

    def _search(self, query: str) -> list[str]:
        # Quotes, wildcards, `word:` and a leading minus are operators in its search.
        words = re.sub(r'["*?~!:\\]|(?<!\S)-+', " ", query).split()
        found = self._api(action="query", list="search", srsearch=" ".join(words), srlimit=RESULTS, srprop="")
        titles = [hit.title.replace(" ", "_") for hit in _Hits.model_validate(found.get("query")).search]
        return [self._articles + quote(title, safe="(),:/") for title in titles if title]

    def read(self, url: str) -> Document:
        """Any search result, whichever service found it: an article through the API, another page as robots may."""
        if not url.startswith(self._articles):
            return self.web.read(url, crawling=True)
        title = unquote(url.removeprefix(self._articles))
        try:
            # The plain-text extracts of this API lose formulas and tables; the parsed page keeps them.
            found = self._api(action="parse", page=title, prop="text|properties", redirects=1, disableeditsection=1)
            article = _Article.model_validate(found.get("parse"))
        except FetchError as error:
            raise InputError(f"Cannot fetch {url}: {error}.") from None
        except ValidationError:
            raise InputError(f"Cannot fetch {url}: the reply was not an article.") from None
        if "disambiguation" in article.properties:
            raise InputError(f"{url} only lists other articles.")
        heading = html.escape(article.title)
        page = f"<html><head><title>{heading}</title></head><body><main><h1>{heading}</h1>{article.text}</main></body>"
        return read_bytes(page.encode("utf-8-sig", "replace"), url, url, ".html")

    @property
    def _articles(self) -> str:
        return urljoin(self.endpoint, "/wiki/")

    def _api(self, **parameters: object) -> dict[str, Any]:
        query = urlencode({**parameters, "format": "json", "formatversion": 2})
        return self._call(lambda: self.web.fetch(f"{self.endpoint}?{query}"))


class Serper(Service):
    name = "Serper"

    def __init__(self, web: Web, endpoint: str, max_wait: float, pause: Pause, key: str) -> None:
        super().__init__(web, endpoint, max_wait, pause)
        if not re.fullmatch("[!-~]+", key):
            raise InputError("SERPER_API_KEY holds spaces or characters that no key has. Copy it again.")
        self._headers = {"X-API-KEY": key}

    def _search(self, query: str) -> list[str]:
        body = {"q": query, "hl": "en"}
        try:
            # `send` follows no redirect, so the key goes to the endpoint and nowhere else.
            found = self._call(lambda: self.web.send("POST", self.endpoint, headers=self._headers, json=body))
        except FetchError as error:
            if error.status in (400, 401, 403):
                raise InputError(
                    f"Serper refused the search: {error}. Check SERPER_API_KEY and its credit, "
                    "or unset it to search Wikipedia."
                ) from None
            raise
        return [hit.link.partition("#")[0] for hit in _Hits.model_validate(found).organic if hit.link]
