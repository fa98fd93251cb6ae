"""Reads our own versioned files, and says in one line what is wrong with a bad one."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from signatures.errors import InputError

Stored = TypeVar("Stored", bound=BaseModel)


def load(kind: type[Stored], data: Any, name: object) -> Stored:
    """`kind` has a `format` field whose default is the newest version that we know."""
    version = data.get("format") if isinstance(data, dict) else None
    if isinstance(version, int) and version > kind.model_fields["format"].default:
        raise InputError(f"{name} has format {version}, from a newer Lessonproof. Upgrade to use it.")
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
        place = " ".join(str(step + 1 if isinstance(step, int) else step) for step in problem["loc"])
        reason = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"].removeprefix("Value error, ")
        raise InputError(": ".join(filter(None, (str(name), place, reason)))) from None
