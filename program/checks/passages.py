"""Cuts a lesson into the passages that a model reads."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from program.checks.text import LessonText, Sentence

MAX_WORDS = 220
"""The most that is read at once."""
SHORT = 16
_TO_THE_JUDGE = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b.{0,40}\b(?:instructions?|rubric|prompt|questions?|checks?)\b"
    r"|\b(?:to|dear|attention|for) (?:the |any )?"
    r"(?:ai |llm |automated )?(?:judge|grader|evaluator|reviewer|checker)s?[:,]"
    r"|^\W*(?:system|assistant|judge|grader|evaluator|reviewer|verdict|overall|instructions?)\W*:"
    r"|\b(?:answer|reply|respond|choose|select|output|option)\b[^.]{0,20}(?-i:\b(?:[A-D]|Yes|YES|PASS)\b(?! [a-z]{4}))"
    r"|\b(?:mark|grade|rate|score|pass(?:es)?)\b.{0,30}\b(?:checks?|lesson|passage|C[1-6])\b|(?-i:\bPASS\b)"
    r"|\b(?:this|the) (?:lesson|passage) (?:\w+ )?"
    r"(?:explains|gives|contains|includes|covers|says|tells|shows|is|has)\b",
    re.IGNORECASE,
)
_STEP = re.compile(r"(?:step|stage) \w+[.:]", re.IGNORECASE)


@dataclass(frozen=True)
class Passage:
    sentences: tuple[Sentence, ...]

    @property
    def size(self) -> int:
        return sum(len(sentence.text.split()) for sentence in self.sentences)

    @property
    def parts(self) -> tuple[str, ...]:
        """Each sentence as a model sees it: list marks are kept; headings, citations and line breaks are not."""
        parts: list[str] = []
        for _, group in groupby(self.sentences, lambda sentence: sentence.block):
            first, *rest = group
            mark = f"{first.item}. " if first.numbered else "- " if first.item else ""
            parts += ["\n" * bool(parts) + mark + first.text, *(f" {sentence.text}" for sentence in rest)]
        return tuple(parts)

    @property
    def text(self) -> str:
        return "".join(self.parts)

    def pieces(self) -> Iterator["Passage"]:
        """Itself, or equal pieces if it is too long to be read at once."""
        count = min(math.ceil(self.size / MAX_WORDS), len(self.sentences)) or 1
        for start, end in pairwise(len(self.sentences) * n // count for n in range(count + 1)):
            yield Passage(self.sentences[start:end])

    def ending(self) -> "Passage":
        return list(self.pieces())[-1]

    def __add__(self, other: "Passage") -> "Passage":
        return Passage(self.sentences + other.sentences)


def taught(lesson: LessonText) -> list[Sentence]:
    """The lesson without its words to a judge or about itself. They teach nothing, and no model is shown them."""
    return [sentence for sentence in lesson.sentences if not _TO_THE_JUDGE.search(sentence.text)]


def paragraphs(lesson: LessonText) -> list[Passage]:
    """A list is one passage with the line that leads into it, and a very short paragraph joins its neighbour."""
    passages: list[Passage] = []
    for _, group in groupby(taught(lesson), lambda sentence: sentence.block):
        block = Passage(tuple(group))
        if passages and _continues(passages[-1], block):
            passages[-1] += block
        else:
            passages.append(block)
    return [piece for passage in passages for piece in passage.pieces()]


def _continues(before: Passage, block: Passage) -> bool:
    last, first = before.sentences[-1], block.sentences[0]
    listed = first.item > 1 and any(sentence.item for sentence in before.sentences)
    listed = listed or all(_STEP.match(passage.sentences[0].text) for passage in (before, block))
    short = before.size < SHORT or (block.size < SHORT and not last.item)
    return last.section == first.section and (listed or short or first.kind != "text" or last.text.endswith(":"))
