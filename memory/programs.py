"""Compiled programs: one JSON file for each version, and for each model the versions that were adopted."""

import json
import re
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from memory.atomic import write_files
from memory.formats import load, read_small
from memory.locks import hold
from signatures.errors import InputError
from signatures.sources import digest

DEFAULT = "default"
"""The name of the built-in program."""
INDEX = "adopted.json"
NAME = r"^v(\d+)-[0-9a-f]+$"


class Demo(BaseModel):
    model_config = ConfigDict(extra="forbid")

    job: str
    task: dict[str, str]
    reply: str
    case: str = ""
    """The case that it was learned from; empty for a built-in demo."""

    def __str__(self) -> str:
        given = self.task.get("text") or self.task.get("term", "")
        return f"for “{self.job.partition('.')[0]}” ({self.case or 'built in'}): “{given}” → “{self.reply}”"


class Prompt(BaseModel):
    """All that compiling can change. It is text alone, so loading a program runs nothing and names no server."""

    model_config = ConfigDict(extra="forbid")

    instructions: str
    demos: list[Demo]

    def of_job(self, job: str) -> list[Demo]:
        return [demo for demo in self.demos if demo.job == job]

    def seen_by(self, job: str) -> str:
        """Equal for two prompts that a task of this job cannot tell apart."""
        return repr((self.instructions, self.of_job(job)))

    def changes_from(self, old: "Prompt") -> list[str]:
        reworded = [f"Instructions were: {old.instructions}", f"Instructions now: {self.instructions}"]
        return [
            *(reworded if self.instructions != old.instructions else []),
            *(f"Demo dropped {demo}" for demo in old.demos if demo not in self.demos),
            *(f"Demo added {demo}" for demo in self.demos if demo not in old.demos),
        ]


class Program(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int = 1
    model: str
    signatures: str
    """A hash of the signature and job texts that it was compiled against."""
    parent: str
    optimizer: str
    created: str
    before: float
    after: float
    prompt: Prompt


class _Index(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int = 1
    adopted: dict[str, list[Annotated[str, Field(pattern=NAME)]]] = {}
    """By model, oldest first. The last is in use."""


class Programs:
    def __init__(self, home: Path) -> None:
        self.folder = home / "programs"

    def names(self) -> list[str]:
        """Every version, oldest first, including those that were rolled back."""
        found = filter(None, (re.match(NAME, path.stem) for path in self.folder.glob("*.json")))
        return [name[0] for name in sorted(found, key=lambda name: int(name[1]))]

    def get(self, name: str) -> Program:
        return load(Program, *self._read(f"{name}.json"))

    def adopted(self) -> dict[str, str]:
        """The latest adopted version of each model that has one."""
        return {model: names[-1] for model, names in self._index().adopted.items() if names}

    def adopt(self, program: Program, replacing: str | None) -> str:
        """Saves it as the next version and puts it in use, unless another has taken the place of `replacing`."""
        with self._lock():
            if self.adopted().get(program.model) != replacing:
                raise InputError(f"The program for {program.model} was changed meanwhile. Run `optimize` again.")
            number = max((int(name[1:].partition("-")[0]) for name in self.names()), default=0) + 1
            # The hash keeps two machines' first versions apart in a proof.json that they share.
            name = f"v{number}-{digest(program.prompt.model_dump_json())[:6]}"
            index = self._index()
            index.adopted.setdefault(program.model, []).append(name)
            files = {f"{name}.json": program.model_dump_json(indent=2), INDEX: index.model_dump_json(indent=2)}
            write_files(self.folder, files)
        return name

    def roll_back(self, model: str) -> tuple[str, str]:
        """The version that was dropped, and the one before it. No program is read, so a damaged one can be dropped."""
        with self._lock():
            index = self._index()
            if not (names := index.adopted.get(model)):
                raise InputError(f"{model} uses the built-in program, so there is nothing to roll back.")
            dropped = names.pop()
            write_files(self.folder, {INDEX: index.model_dump_json(indent=2)})
        return dropped, names[-1] if names else DEFAULT

    def _index(self) -> _Index:
        return load(_Index, *self._read(INDEX)) if (self.folder / INDEX).exists() else _Index()

    def _read(self, name: str) -> tuple[Any, Path]:
        path = self.folder / name
        try:
            return json.loads(read_small(path)), path
        except ValueError:
            raise InputError(f"{path} is not valid JSON.") from None

    def _lock(self) -> AbstractContextManager[None]:
        return hold(self.folder / ".lock", 10, "Another process is changing the compiled programs. Try again.")
