"""Reads our own versioned files, and says in one line what is wrong with a bad one."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from signatures.errors import InputError

Stored = TypeVar("Stored", bound=BaseModel)
MAX_BYTES = 2_000_000


def load(kind: type[Stored], data: Any, name: object) -> Stored:
    """The default of a `format` field is the newest version that we know."""
    version = data.get("format") if isinstance(data, dict) else None
    if "format" in kind.model_fields and isinstance(version, int) and version > kind.model_fields["format"].default:
        raise InputError(f"{name} has format {version}, from a newer Lessonproof. Upgrade to use it.")
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
        place = " ".join(str(step + 1 if isinstance(step, int) else step) for step in problem["loc"])
        reason = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"].removeprefix("Value error, ")
        raise InputError(": ".join(filter(None, (str(name), place, reason)))) from None


def read_small(path: Path) -> bytes:
    """A file that a person wrote, such as a list of topics."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES:,} bytes.")
    return data
