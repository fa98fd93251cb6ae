"""What a lesson is about, in words that a question can use."""

import re
from functools import cache

from program.checks import words
from program.checks.definitions import defined_terms, find_term
from program.checks.terms import VERY_COMMON
from program.checks.text import LessonText

_FRAME = re.compile(
    r"^(?:(?:an? )?(?:\w+['’]s |short |brief |quick |gentle )?(?:introduction|intro|guide) to|(?:the )?basics of"
    r"|understanding|learning about|getting started with|all about|what (?:is|are|was|were)|how (?:do|does|did))\s+"
    r"|^how (?=.* works?\W*$)|\s+(?:works?|explained|basics|101|for beginners|and how .*)\W*$|\?$",
    re.IGNORECASE,
)


def subject_of(topic: str) -> str:
    """'How do vaccines work?' is about vaccines."""
    return _FRAME.sub("", " ".join(topic.split())).strip() or topic


def topic_of(lesson: LessonText) -> str:
    """The title. If that is missing or a figure of speech, the first term that the lesson keeps using."""

    @cache
    def uses(term: str) -> int:
        return len(find_term(term, lesson.plain))

    defined = [term for sentence in lesson.prose for term in defined_terms(sentence.text)]
    defined += [word for word in words.tokens(lesson.plain) if words.is_acronym(word) and not words.is_household(word)]
    named = [word for word in words.content(subject_of(lesson.title)) if words.frequency(word) < VERY_COMMON]
    literal = named and uses(min(named, key=words.frequency)) > 2 and not re.search(r"(?i)\b(my|your?)\b", lesson.title)
    if literal or not defined or any(find_term(term, lesson.title) for term in defined):
        return lesson.title or "its subject"
    recurring = [term for term in defined if uses(term) > 2] or defined
    return min(recurring, key=lambda term: find_term(term, lesson.plain)[:1])
