"""Reads the wording of a question: its content words, its form, and what each option claims."""

import re

from wordfreq import zipf_frequency

from signatures.quiz import Question

BLANK = re.compile(r"_{2,}")
# Words more frequent than this ("the", "which", "does") say nothing about a subject.
_FUNCTION_WORD = 5.75
_POINTS_BACK = re.compile(r"(?:It|Its|They|Their|This|These|That|Those|He|She|His|Her|There|Such)\b")
_NEGATED = re.compile(r"\b(?:not|except|false|incorrect|least|never|untrue|cannot)\b|n[’']t\b", re.IGNORECASE)
_ABOUT_OPTIONS = re.compile(
    r"\b(?:all|none|both|neither|any|either) of (?:the (?:above|below|\w*\s?(?:options|answers|choices))|these|them)\W*$"
    r"|^(?:both |neither )?[a-e](?:, [a-e])*,? (?:and|or|nor) [a-e](?: are \w+| only)?\W*$"
    r"|^(?:all|none|both|neither)(?: (?:the )?above| are \w+)?\W*$",
    re.IGNORECASE,
)


def stems(text: str) -> set[str]:
    """The numbers and content words of a text, cut short so that 'stores' meets 'stored'."""
    words = re.findall(r"\d+(?:[.,]\d+)*|[^\W_]+", text.casefold())
    return {
        word if word[0].isdigit() else re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s|y|ies)$", "", word)[:7]
        for word in words
        if word[0].isdigit() or zipf_frequency(word, "en") < _FUNCTION_WORD
    }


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
    return f"{stem} {option}."


def claims(question: Question) -> list[str]:
    return [claim(question.question, option) for option in question.options]
