"""Labelled texts for fitting and measuring the judge."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from knowledge.documents import read_source, read_text
from optimize.cases import load_cases
from signatures.sources import Span
from tests.benchmarks.fitting import DATA, rows
from tests.benchmarks.tagged import CHOICE, lesson_of, untag


@dataclass(frozen=True)
class Labelled:
    id: str
    group: str
    """The set that it comes from."""
    topic: str
    text: str
    sources: tuple[str | Path, ...]
    """Each is a text or a file."""
    must_fail: frozenset[str] = frozenset()
    may_fail: frozenset[str] = frozenset()

    @property
    def wrong(self) -> bool:
        return "C1" in self.must_fail

    @property
    def spans(self) -> list[Span]:
        return _spans(self.sources)


@cache
def _spans(sources: tuple[str | Path, ...]) -> list[Span]:
    return [
        span
        for n, source in enumerate(sources, 1)
        for read in (
            read_source(str(source), print) if isinstance(source, Path) else [read_text(source, f"source {n}")]
        )
        for span in read.spans
    ]


def _source(name: str, public: Path) -> Path:
    """Our own sources are in data/. Public ones are not in the repository."""
    return own if (own := DATA / "sources" / name).exists() else public / name


def read_set(path: Path, public: Path = Path()) -> Iterator[Labelled]:
    """Rows of `id`, `topic`, `lesson`, `must_fail`, and `sources` as texts or `source_files` as names."""
    for row in rows(path):
        sources = (*row.get("sources", ()), *(_source(name, public) for name in row.get("source_files", ())))
        labels = frozenset(row["must_fail"]), frozenset(row.get("may_fail", ()))
        yield Labelled(row["id"], f"{path.parent.name}/{path.stem}", row["topic"], row["lesson"], sources, *labels)


def read_planted(public: Path) -> Iterator[Labelled]:
    """A lesson with choices is named for its source. It comes once sound, and once with each error."""
    for path in sorted([*DATA.glob("planted/*.md"), *DATA.glob("tagged/*.md")]):
        text, source = untag(lesson_of(path)), (_source(path.name, public),)
        for n, found in enumerate(CHOICE.finditer(text), 1):
            if n == 1:
                yield Labelled(path.stem, "planted", "", CHOICE.sub(r"\1", text), source)
            spoiled = CHOICE.sub(r"\1", text[: found.start()] + found[2] + text[found.end() :])
            yield Labelled(f"{path.stem}-{n}", "planted", "", spoiled, source, frozenset({"C1"}))


def read_fixtures() -> Iterator[Labelled]:
    for case in load_cases():
        labels = case.must_fail, case.may_fail
        yield Labelled(case.id, "fixtures", case.case.topic, case.case.text, tuple(case.sources), *labels)
