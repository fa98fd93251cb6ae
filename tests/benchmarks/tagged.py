"""Reads data/tagged/: sound lessons whose sentences are tagged with what they do, and decoys after a `---` line."""

import re
from dataclasses import dataclass
from pathlib import Path

from program.checks.text import Sentence, squash
from tests.benchmarks.fitting import DATA

CHOICE = re.compile(r"\{\{(.*?)\|(.*?)\}\}")
"""{{sound|wrong}}: each gives one more lesson, with that one error."""
_DECOYS = "\n---\n"
_TAG = re.compile(r"<((?:no-)?(?:what|why|how|case)|result|unfinished)>(.*?)</\1>", re.DOTALL)


@dataclass(frozen=True)
class Tagged:
    topic: str
    text: str
    """With its tags, and with the sound side of each choice."""
    decoys: tuple[str, ...]

    def tag_of(self, sentence: Sentence) -> str:
        wanted = squash(sentence.text)
        return next((tag for tag, text in _TAG.findall(self.text) if wanted and wanted in squash(text)), "")

    def without(self, *tags: str) -> str:
        """The plain lesson, less the sentences that have these tags."""
        kept = _TAG.sub(lambda found: "" if found[1] in tags else found[2], self.text)
        return re.sub(r"(?m)^\s*(?:\d+\.|[-*]) *$", "", kept)

    def decoy(self, tag: str) -> list[str]:
        return [untag(decoy) for decoy in self.decoys if f"<{tag}>" in decoy]


def untag(text: str) -> str:
    return _TAG.sub(r"\2", text)


def lesson_of(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition(_DECOYS)[0]


def read_tagged() -> list[Tagged]:
    lessons = []
    for path in sorted(DATA.glob("tagged/*.md")):
        text, _, decoys = path.read_text(encoding="utf-8").partition(_DECOYS)
        topic = text.partition("\n")[0].removeprefix("# ")
        lessons.append(Tagged(topic, CHOICE.sub(r"\1", text), tuple(decoys.strip().split("\n\n"))))
    return lessons
