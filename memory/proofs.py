"""Reads and writes proof.json, whose source paths are relative so that a folder can be moved or committed."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from memory.formats import load
from signatures.errors import InputError
from signatures.proof import ProofFile
from signatures.sources import SourceRef

PROOF = "proof.json"


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def absolute(source: str, folder: Path) -> str:
    """A source that was named relative to `folder`. A URL, and a #pages or #chapter selector, stay as they are."""
    return _move(source, lambda path: os.path.abspath(folder / os.path.expanduser(path)))


def relative(source: str, folder: Path) -> str:
    if os.path.splitdrive(source)[0] != folder.absolute().drive:
        return source
    return _move(source, lambda path: Path(os.path.relpath(path, folder)).as_posix())


def _move(source: str, move: Callable[[str], str]) -> str:
    if is_url(source):
        return source
    path = without_selector(source)
    return move(path) + source.removeprefix(path)


def without_selector(source: str) -> str:
    return re.split("#(?:pages|chapter)=", source, maxsplit=1)[0]


def read_proof(path: Path) -> ProofFile:
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    return _relocate(load(ProofFile, data, path), lambda source: absolute(source, path.parent))


def dump_proof(proof: ProofFile, folder: Path) -> str:
    return _relocate(proof, lambda source: relative(source, folder)).model_dump_json(indent=1) + "\n"


def _relocate(proof: ProofFile, move: Callable[[str], str]) -> ProofFile:
    def moved(source: SourceRef) -> SourceRef:
        # A bundled reference lies wherever Lessonproof is installed, so it goes by its name.
        return source.model_copy(
            update={"location": source.name if source.origin == "bundled" else move(source.location)}
        )

    return proof.model_copy(update={"sources": [moved(source) for source in proof.sources]})
