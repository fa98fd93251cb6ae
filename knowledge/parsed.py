"""Keeps the spans of large files, so that an unchanged textbook is parsed once."""

import hashlib
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ValidationError

from knowledge.documents import read_bytes
from knowledge.files import replace
from signatures.sources import Document

SMALLEST_BYTES = 50_000
KEPT_SECONDS = 30 * 24 * 3600


class _Entry(BaseModel):
    key: str
    """A hash of the file and of the code that read it, which is this format's version too."""
    document: Document


class Parsed:
    """A cache: an entry that is damaged, outdated or cannot be written only costs time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, data: bytes, name: str, location: str, suffix: str) -> Document:
        if len(data) < SMALLEST_BYTES:
            return read_bytes(data, name, location, suffix)
        path = self.folder / f"{_hash(ascii((name, location)).encode())}.json"
        key = _hash(data) + _readers()
        with suppress(OSError, ValidationError):
            entry = _Entry.model_validate_json(path.read_bytes())
            if entry.key == key:
                path.touch()
                return entry.document
        document = read_bytes(data, name, location, suffix)
        with suppress(OSError, ValueError):
            replace(path, _Entry(key=key, document=document).model_dump_json(exclude_defaults=True))
            for other in self.folder.iterdir():
                if other.stat().st_mtime < time.time() - KEPT_SECONDS:
                    other.unlink()
        return document


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


@cache
def _readers() -> str:
    here = Path(__file__).parent
    files = [here / "documents.py", here / "sentences.py", *sorted(here.glob("readers/*.py"))]
    return _hash(b"".join(file.read_bytes() for file in files))
