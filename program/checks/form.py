"""The form gate: a lesson is long enough and has the parts that a learner looks for."""

import re

from program.checks.text import parse_lesson
from signatures.checks import Check, Finding
from signatures.patterns import Pattern

MIN_WORDS = 500
MIN_SECTIONS = 4
MIN_ITEMS = 10
_PARTS = {
    "takeaways": r"take-?aways?|remember|key (points|ideas)|summary|recap",
    "next steps": r"\bnext\b|further|learn more",
}


def check_form(markdown: str) -> Check:
    """Unlike the six checks, this one is about layout, so it does read the headings."""
    lesson = parse_lesson(markdown)
    words = len(lesson.plain.split())
    items = len({sentence.block for sentence in lesson.sentences if sentence.item})
    faults = []
    if words <= MIN_WORDS:
        faults.append((f"The lesson has {words} words.", f"Write more than {MIN_WORDS} words."))
    if len(lesson.headings) < MIN_SECTIONS:
        faults.append((f"The lesson has {len(lesson.headings)} sections.", f"Write at least {MIN_SECTIONS} sections."))
    if items < MIN_ITEMS:
        faults.append((f"The lesson has {items} list items.", f"Give at least {MIN_ITEMS} points or steps as lists."))
    faults += [
        (f"The lesson has no {part}.", f"Add a section of {part}.")
        for part, heading in _PARTS.items()
        if not any(re.search(heading, text, re.IGNORECASE) for text in lesson.headings)
    ]
    return Check.of("FORM", [Finding(reason=why, fix=fix, pattern=Pattern.INCOMPLETE_FORM) for why, fix in faults])
