"""The list of documents that runs draw on. Files stay where they are; the index is kept apart from the list."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ConfigDict

from knowledge.addresses import is_url
from knowledge.files import replace
from knowledge.readers.selectors import split_selector
from signatures.errors import InputError
from signatures.sources import Document

FORMAT = 1


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    location: str
    title: str
    page: Document | None = None
    """A web page as it was when added, so that a run needs no network for it."""

    @property
    def missing(self) -> bool:
        return not self.page and not os.path.isfile(split_selector(self.location)[0])


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int
    documents: list[Entry]


class Library:
    def __init__(self, home: Path) -> None:
        self.path = home / "library.json"

    def entries(self) -> list[Entry]:
        try:
            data = json.loads(self.path.read_bytes())
            if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
                raise InputError(
                    f"{self.path} has format {data['format']}, from a newer Lessonproof. Upgrade to use it."
                )
            return _File.model_validate(data).documents
        except FileNotFoundError:
            return []
        except ValueError:
            raise InputError(
                f"{self.path} is damaged. Restore it, or delete it and add your documents again."
            ) from None

    def add(self, documents: Sequence[Document]) -> None:
        with self._editing() as entries:
            for document in documents:
                page = document if is_url(document.location) else None
                entry = Entry(name=document.name, location=document.location, title=document.title, page=page)
                entries[document.location] = entry

    def remove(self, specs: Sequence[str]) -> list[Entry]:
        """Each spec is a listed name, a URL, or the path of a file or folder. One bad spec removes nothing."""
        with self._editing() as entries:
            found = {entry.location for spec in specs for entry in _matching(spec, list(entries.values()))}
            return [entries.pop(location) for location in sorted(found)]

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Entry]]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            entries = {entry.location: entry for entry in self.entries()}
            yield entries
            stored = _File(format=FORMAT, documents=list(entries.values()))
            replace(self.path, json.dumps(stored.model_dump(exclude_defaults=True), indent=1))


def _matching(spec: str, entries: list[Entry]) -> list[Entry]:
    named = [entry for entry in entries if entry.name == spec]
    if len(named) > 1:
        raise InputError(f"Several documents are named {spec}. Give one of: {', '.join(e.location for e in named)}")
    path = os.path.abspath(os.path.expanduser(spec))
    found = named or [
        entry
        for entry in entries
        if entry.location in (spec, path) or Path(split_selector(entry.location)[0]).is_relative_to(path)
    ]
    if not spec.strip() or not found:
        raise InputError(f"“{spec}” is not in the library. See `lessonproof knowledge list`.")
    return found
