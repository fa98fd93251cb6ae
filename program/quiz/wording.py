"""Reads the wording of a question: its content words, its form, and what each option claims."""

import re

from program.proof.words import content
from signatures.quiz import Question

BLANK = re.compile(r"_{2,}")
_POINTS_BACK = re.compile(r"(?:It|Its|They|Their|This|These|That|Those|He|She|His|Her|There|Such)\b")
_ASKS_SUBJECT = re.compile(r"(?:Which of (?:the following|these)|Which|What|Who)(?= (?:is|are|was|were|can) )")
_NEGATED = re.compile(r"\b(?:not|except|false|incorrect|(?<!at )least|never|untrue|cannot)\b|n[’']t\b", re.IGNORECASE)
_ABOUT_OPTIONS = re.compile(
    r"\b(?:all|none|both|n?either|any) of (?:the (?:above|below|\w*\s?(?:options|answers|choices))|these|them)\W*$"
    r"|^(?:both |neither )?[a-e](?:, [a-e])*,? (?:and|or|nor) [a-e](?: are \w+| only)?\W*$"
    r"|^(?:all|none|both|neither)(?: (?:the )?above| are \w+)?\W*$",
    re.IGNORECASE,
)


def stems(text: str) -> set[str]:
    return set(content(text))


def share(words: set[str], text: str) -> float:
    """How many of the stems occur in a text, from 0 to 1."""
    return len(words & stems(text)) / len(words) if words else 0.0


def points_back(sentence: str) -> bool:
    return bool(_POINTS_BACK.match(sentence))


def is_negated(stem: str) -> bool:
    """Whether the question may be asking for the option that is false."""
    return bool(_NEGATED.search(re.split(r"(?<=\.)\s+", stem.strip())[-1]))


def is_about_options(option: str) -> bool:
    """'All of the above', 'both A and B' and their like."""
    return bool(_ABOUT_OPTIONS.search(option.strip()))


def claim(stem: str, option: str) -> str:
    """What someone who picks the option asserts."""
    option = option.rstrip(".")
    if BLANK.search(stem):
        parts = re.split(r"\s*;\s*", option)
        if len(parts) != len(BLANK.findall(stem)):
            parts = [option]
        return BLANK.sub(lambda _: parts.pop(0) if parts else "", stem)
    if re.search(r"\b(?:statements?|true|correct)\b", stem) and option[:1].isupper():
        return f"{option}."
    if (asked := _ASKS_SUBJECT.match(stem)) and not re.match(r"(?:It|They|To) ", option):
        return f"{option}{stem[asked.end() :].rstrip('?')}."
    return f"{stem} {option}."


def claims(question: Question) -> list[str]:
    return [claim(question.question, option) for option in question.options]
