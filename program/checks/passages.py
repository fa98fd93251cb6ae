"""Picks the few passages of a lesson that are worth a model's time.

The signs used here never pass or fail a passage. Whether it does its job is for the model to say.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from program.checks import words
from program.checks.text import LessonText, Sentence

MAX_WORDS = 170
"""A longer passage is shown by its beginning and its end."""
SHORT = 16
_PARTICULARS = re.compile(
    r"\b(?:he|she|his|her|him|suppose|imagine|picture|say you|let us|let['’]s|for (?:example|instance)|yesterday"
    r"|one day|(?:mon|tues|wednes|thurs|fri|satur|sun)day|noon|o['’]clock|morning|evening)\b"
    r"|(?<![\w.])(?<!step )(?<!steps )\d[\d.,]*|[\"“][^\"“”]+[\"”]|`[^`]+`",
    re.IGNORECASE,
)
_ORDER = re.compile(
    r"\b(?:first(?:ly)?|second|third|next|then|after\w*|finally|last(?:ly)?|later|begins?|starts?|once|until|when"
    r"|steps?|stages?|repeats?|again|so|causes?|led|leads?|respon\w+|if)\b",
    re.IGNORECASE,
)
_STAKES = re.compile(
    r"\b(?:why|help\w*|useful|important|importance|matters|benefit\w*|lets|let you|makes it"
    r"|so that|allows?|enables?|without"
    r"|depends? on|rel(?:y|ies) on|saves?|protects?|prevents?|avoids?|thanks to|problems?|affects?|easier|faster"
    r"|cheaper|better|safer?|wrong|mistakes?|risks?|danger\w*|lost|lose|forget|trust\w*|essential|vital|because|cannot"
    r"|today|(?:you|we|people) (?:can|need|want|do not)|still|reasons?|lives|life|so)\b",
    re.IGNORECASE,
)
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
_BECAUSE = re.compile(r"\b(?:important|useful|matters?|mattered|helpful)(?: \w+){0,3} (?:because|since)\b", re.I)
DATE = re.compile(r"\b(?:in|by|of) (?:\w+ )?(?:1\d|20)\d\d\b", re.IGNORECASE)
_COMPARISON = re.compile(r"\b(?:(?:is|are|works?|acts?|just|much|bit|little) like|think of)\b|^like\b", re.IGNORECASE)


@dataclass(frozen=True)
class Passage:
    sentences: tuple[Sentence, ...]

    @property
    def size(self) -> int:
        return sum(len(sentence.text.split()) for sentence in self.sentences)

    @property
    def whole(self) -> str:
        """As a model sees it: list marks are kept; headings, citations and line breaks are not."""
        lines = []
        for _, group in groupby(self.sentences, lambda sentence: sentence.block):
            first, *rest = group
            mark = f"{first.item}. " if first.numbered else "- " if first.item else ""
            lines.append(mark + " ".join(sentence.text for sentence in (first, *rest)))
        return "\n".join(lines)

    @property
    def text(self) -> str:
        parts = re.findall(r"\S+\s*", self.whole)
        if len(parts) > MAX_WORDS:
            parts = [*parts[: MAX_WORDS // 2], "… ", *parts[-MAX_WORDS // 2 :]]
        return "".join(parts)

    def count(self, sign: re.Pattern[str]) -> int:
        return len({found[0].lower() for sentence in self.sentences for found in sign.finditer(sentence.text)})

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
    return passages


def _continues(before: Passage, block: Passage) -> bool:
    last, first = before.sentences[-1], block.sentences[0]
    listed = first.item > 1 and any(sentence.item for sentence in before.sentences)
    listed = listed or all(_STEP.match(passage.sentences[0].text) for passage in (before, block))
    short = before.size < SHORT or (block.size < SHORT and not last.item)
    return last.section == first.section and (listed or short or first.kind != "text" or last.text.endswith(":"))


def _particulars(passage: Passage, names: set[str]) -> float:
    """How much of a passage is about particular people, amounts and moments."""
    score = 0.0
    for sentence in passage.sentences:
        named = names.intersection(words.content(sentence.text))
        score += min(bool(named) + len(_PARTICULARS.findall(sentence.text)) + (sentence.kind == "code"), 2)
    return score


def cases(lesson: LessonText, topic: str) -> list[tuple[Passage, float]]:
    """Stretches that may tell one specific case, with their count of particulars, the likeliest first."""
    names = words.names([sentence.text for sentence in lesson.prose]) - set(words.content(topic))
    found = [(run, _particulars(run, names)) for run in _runs(paragraphs(lesson), names) if len(run.sentences) > 1]
    return sorted(found, key=lambda case: -case[1])


def _runs(passages: list[Passage], names: set[str]) -> Iterator[Passage]:
    for _, group in groupby(passages, lambda passage: passage.sentences[0].section):
        run: Passage | None = None
        for passage in group:
            particular = _particulars(passage, names) >= min(2, len(passage.sentences) / 2)
            if run and _same_case(run, passage, names, particular):
                run += passage
                continue
            if run:
                yield run
            run = passage if particular else None
        if run:
            yield run


def _same_case(run: Passage, passage: Passage, names: set[str], particular: bool) -> bool:
    """A case goes on until a new person opens another, or until it is long enough and the text turns general."""
    cast = names.intersection(word for sentence in run.sentences for word in words.content(sentence.text))
    newcomer = names.intersection(words.content(passage.sentences[0].text)) and not cast
    return not newcomer and (particular or (run.size < 3 * SHORT and bool(run.sentences[0].section)))


def order(passage: Passage) -> int:
    """Signs of steps in order."""
    steps = len({sentence.block for sentence in passage.sentences if sentence.numbered})
    return max(passage.count(_ORDER) + passage.count(DATE) + min(steps, 4) - passage.count(_COMPARISON), 0)


def stakes(passage: Passage) -> int:
    """Signs that something is gained or lost."""
    return passage.count(_STAKES) + 3 * passage.count(_BECAUSE)


def flows(lesson: LessonText) -> list[Passage]:
    """Passages that may give steps in order, the likeliest first."""

    found: list[Passage] = []
    for passage in paragraphs(lesson):
        # Steps often run over several paragraphs of one section.
        section = passage.sentences[0].section
        together = found and section and found[-1].sentences[0].section == section
        if together and found[-1].size + passage.size <= MAX_WORDS * 0.8:
            found[-1] += passage
        else:
            found.append(passage)
    return sorted((passage for passage in found if passage.size >= SHORT), key=lambda passage: -order(passage))


def reasons(lesson: LessonText) -> list[Passage]:
    """Passages that may say why the topic matters, the likeliest first."""
    return sorted(paragraphs(lesson), key=lambda passage: -stakes(passage) / (passage.size + 40))
