"""Lessons whose verdicts are known: the TC fixtures that ship, or a user's own in the same folder format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from knowledge.documents import read_source
from knowledge.readers.encoding import decode
from signatures.checks import Case
from signatures.errors import InputError

FIXTURES = Path(__file__).with_name("fixtures")
INDEX = "cases.json"
FORMAT = 1

CheckId = Literal["C1", "C2", "C3", "C4", "C5", "C6"]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    lesson: str
    must_fail: list[CheckId] = []
    may_fail: list[CheckId] = []
    defect: str = ""


class _Index(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1]
    topic: str
    sources: list[str] = []
    cases: list[_Entry]


@dataclass(frozen=True)
class Labelled:
    subject: str
    """The name of its folder."""
    name: str
    """The name of its file, such as TC03."""
    case: Case
    sources: list[Path]
    must_fail: frozenset[str]
    may_fail: frozenset[str]
    defect: str

    @property
    def id(self) -> str:
        return f"{self.subject}/{self.name}"

    def is_exact(self, failed: set[str]) -> bool:
        return self.must_fail <= failed <= self.must_fail | self.may_fail


def load_cases(folder: Path = FIXTURES) -> list[Labelled]:
    """The cases of every cases.json in or under a folder."""
    cases = [case for index in sorted(folder.rglob(INDEX)) for case in _subject(index)]
    if not cases:
        raise InputError(f"{folder} holds no cases. A folder of cases needs a {INDEX}, like those in {FIXTURES}.")
    return cases


def _text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _subject(path: Path) -> list[Labelled]:
    try:
        index = _Index.model_validate_json(_text(path))
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["loc"] == ("format",):
            raise InputError(f'{path} needs "format": {FORMAT}. A higher number needs a newer Lessonproof.') from None
        raise InputError(f"{path}: {'.'.join(map(str, problem['loc']))} {problem['msg']}.") from None
    sources = [path.parent / name for name in index.sources]
    spans = [span for source in sources for document in read_source(str(source), _refuse) for span in document.spans]
    return [
        Labelled(
            subject=path.resolve().parent.name,
            name=Path(entry.lesson).stem,
            case=Case(text=_text(path.parent / entry.lesson), topic=index.topic, spans=spans),
            sources=sources,
            must_fail=frozenset(entry.must_fail),
            may_fail=frozenset(entry.may_fail),
            defect=entry.defect,
        )
        for entry in index.cases
    ]


def _refuse(reason: str) -> None:
    """A case judged on part of its sources would be another case."""
    raise InputError(reason)
