"""The only files that a request can name: those that were uploaded."""

import hashlib
import re
import threading
from pathlib import Path

from fastapi import HTTPException

from knowledge.addresses import is_url
from knowledge.documents import FORMATS
from memory.atomic import write_files
from signatures.errors import InputError

MAX_FILE_BYTES = 50_000_000
MAX_STORED_BYTES = 2_000_000_000
_MAX_STEM_BYTES = 150
# A selector becomes part of a path, so it holds no slash.
_REFERENCE = re.compile(r"(?P<id>[0-9a-f]{24})(?P<selector>#(?:pages|slides|chapter)=[^/\\\x00]{1,200})?")


class Uploads:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._writing = threading.Lock()

    def save(self, name: str, data: bytes) -> tuple[str, str]:
        """Gives the upload's id, which is the same for the same file, and the name that citations will show."""
        path = Path(re.sub(r"[^\w .,()+&'-]", "_", re.split(r"[/\\]", name)[-1]))
        stem = path.stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore").strip(". ")
        name = (stem or "source") + path.suffix
        if path.suffix.lower() not in FORMATS:
            raise HTTPException(415, f"{name} is not in a supported format. Save it as one of: {', '.join(FORMATS)}.")
        if len(data) > MAX_FILE_BYTES:
            raise HTTPException(413, f"{name} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
        if not data.strip():
            raise InputError(f"{name} is empty. Choose a file that has text in it.")
        id = hashlib.sha256(name.encode() + b"/" + data).hexdigest()[:24]
        with self._writing:
            if not (self.folder / id / name).exists():
                if sum(file.stat().st_size for file in self.folder.glob("*/*")) + len(data) > MAX_STORED_BYTES:
                    raise HTTPException(
                        507, "The store of uploads is full. Delete old ones from `uploads` in the home folder."
                    )
                write_files(self.folder / id, {name: data})
        return id, name

    def resolve(self, source: str) -> str:
        """A source as the pipeline takes it: a URL, or the path of an upload."""
        if is_url(source):
            return source
        reference = _REFERENCE.fullmatch(source)
        if not reference:
            raise InputError(
                "A source must be an upload's id or an http(s) URL, never a path on the server. Upload the file first."
            )
        for path in (self.folder / reference["id"]).glob("[!.]*"):
            return f"{path}{reference['selector'] or ''}"
        raise InputError(f"There is no upload {reference['id']}. Upload the file again.")
