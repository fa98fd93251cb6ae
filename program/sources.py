"""Reads the documents that a run names, keeps or used before. Nothing here loads a model."""

import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import knowledge
from knowledge.addresses import is_url
from knowledge.documents import distinct_names, read_bytes, read_source, renamed
from knowledge.library import Entry, Library
from knowledge.parsed import Parsed
from program.settings import Settings
from signatures.errors import InputError
from signatures.sources import Document, SourceRef

if TYPE_CHECKING:
    from knowledge.web import Web
    from knowledge.web_search import Wikipedia

Skipped = Callable[[str], None]
REFERENCES = Path(knowledge.__file__).parent / "references"
# A bundled reference is located by its name, since its path differs between machines.
BUNDLED = "bundled:"


def read_documents(specs: Sequence[str], settings: Settings, skipped: Skipped, web: bool = True) -> list[Document]:
    """Files, folders and URLs, each once. Without `web`, only a URL on this machine is fetched."""
    found = [document for spec in dict.fromkeys(specs) for document in _read(spec, settings, skipped, web)]
    return distinct_names(list({document.location: document for document in found}.values()))


def read_library(settings: Settings, skipped: Skipped) -> list[Document]:
    """The library's files as they are now."""
    documents = []
    for entry in Library(settings.home).entries():
        try:
            documents.append(_read_entry(entry, settings))
        except InputError as error:
            skipped(f"{error} Restore it, or drop it with `lessonproof knowledge remove`.")
    return documents


def read_bundled() -> list[Document]:
    return [
        read_bytes(path.read_bytes(), path.name, BUNDLED + path.name, path.suffix)
        for path in sorted(REFERENCES.glob("*.md"))
    ]


def reread(refs: Sequence[SourceRef], settings: Settings, web: bool = True) -> list[Document]:
    """A lesson's sources as they are now, in order and under the names it cites. One that is gone is an InputError."""
    kept = {e.location: e for e in Library(settings.home).entries()} if any(r.origin == "library" for r in refs) else {}

    def read(ref: SourceRef) -> Document:
        if ref.origin == "library" and ref.location in kept:
            return _read_entry(kept[ref.location], settings)
        if ref.origin == "web":
            return wikipedia(settings, web).read(ref.location)
        return _read(ref.location, settings, lambda _: None, web)[0]

    return [renamed(read(ref), ref.name) for ref in refs]


def wikipedia(settings: Settings, web: bool = True, pause: Callable[[float], None] = time.sleep) -> "Wikipedia":
    """Its client may reach the search endpoints that the user set, and otherwise only public addresses."""
    from knowledge.web_search import Wikipedia

    client = _client(settings, [settings.wikipedia_url, settings.serper_url], web)
    return Wikipedia(client, settings.wikipedia_url, settings.max_wait, pause)


def _client(settings: Settings, trusted: Sequence[str], web: bool) -> "Web":
    from knowledge.web import Web

    return Web(settings.fetch_timeout, settings.fetch_bytes, settings.contact, trusted, offline=not web)


def _read(spec: str, settings: Settings, skipped: Skipped, web: bool) -> list[Document]:
    if is_url(spec):
        return [_client(settings, [spec] if settings.private_urls else [], web).read(spec)]
    if spec.startswith(BUNDLED):
        if found := [document for document in read_bundled() if document.location == spec]:
            return found
        raise InputError(f"This version has no bundled reference named {spec.removeprefix(BUNDLED)}.")

    def read(data: bytes, name: str, location: str, suffix: str) -> Document:
        # Such a path could not be written into a lesson's records.
        if re.search("[\ud800-\udfff]", location):
            raise InputError(f"The path of {name} is not valid UTF-8. Rename the file or its folder.")
        return Parsed(settings.home / "parsed").read(data, name, location, suffix)

    return read_source(spec, skipped, read)


def _read_entry(entry: Entry, settings: Settings) -> Document:
    if entry.missing:
        raise InputError(f"{entry.location} is in the library but no longer on disk.")
    return entry.page or renamed(_read(entry.location, settings, lambda _: None, web=False)[0], entry.name)
