"""Labelled texts for fitting and measuring C1."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from knowledge.documents import read_text
from signatures.sources import Span

PLANTED = Path(__file__).parent / "planted"
FIXTURES = Path(__file__).parents[2] / "optimize" / "fixtures"
_CHOICE = re.compile(r"\{\{(.*?)\|(.*?)\}\}")


@dataclass(frozen=True)
class Labelled:
    id: str
    group: str
    """The set that it comes from."""
    text: str
    sources: tuple[str, ...]
    wrong: bool
    """Whether C1 should fail."""

    @property
    def spans(self) -> list[Span]:
        return _spans(self.sources)


@cache
def _spans(sources: tuple[str, ...]) -> list[Span]:
    return [span for n, text in enumerate(sources, 1) for span in read_text(text, f"source {n}").spans]


def read_set(path: Path) -> Iterator[Labelled]:
    """Rows of {"id", "lesson", "sources", "must_fail"}."""
    for line in path.read_text(encoding="utf-8").split("\n"):
        if line and (row := json.loads(line)):
            yield Labelled(row["id"], path.stem, row["lesson"], tuple(row["sources"]), "C1" in row["must_fail"])


def read_planted(sources: Path) -> Iterator[Labelled]:
    """Each lesson in planted/ is named for its source. Every {{sound|wrong}} in it gives one more lesson."""
    for path in sorted(PLANTED.glob("*.md")):
        text, source = path.read_text(encoding="utf-8"), ((sources / path.name).read_text(encoding="utf-8"),)
        yield Labelled(path.stem, "planted", _CHOICE.sub(r"\1", text), source, False)
        for n, found in enumerate(_CHOICE.finditer(text), 1):
            spoiled = text[: found.start()] + found[2] + text[found.end() :]
            yield Labelled(f"{path.stem}-{n}", "planted", _CHOICE.sub(r"\1", spoiled), source, True)


def read_fixtures() -> Iterator[Labelled]:
    for path in sorted(FIXTURES.glob("*/cases.json")):
        listing = json.loads(path.read_text(encoding="utf-8"))
        sources = tuple((path.parent / name).read_text(encoding="utf-8") for name in listing["sources"])
        for case in listing["cases"]:
            text = (path.parent / case["lesson"]).read_text(encoding="utf-8")
            yield Labelled(f"{path.parent.name}-{case['lesson']}", "fixtures", text, sources, "C1" in case["must_fail"])
