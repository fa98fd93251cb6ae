"""Reads and writes proof.json, whose source paths are relative so that a folder can be moved or committed."""

import json
from collections.abc import Callable
from pathlib import Path

from memory.formats import load
from memory.paths import absolute, relative
from signatures.errors import InputError
from signatures.proof import ProofFile

PROOF = "proof.json"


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
    sources = [source.model_copy(update={"location": move(source.location)}) for source in proof.sources]
    return proof.model_copy(update={"sources": sources})
