"""DEMO_MODE: plants one defect in a first draft, so that the judge and the repair can be seen at work."""

import re

from signatures.lesson import Lesson, Statement
from signatures.sources import Span

# From far-apart fields, so that no source explains them all.
_JARGON = ("eigendecomposition", "heteroscedasticity", "phosphorylation", "subrogation")
_NUMBER = re.compile(r"(?<![\w.,-])\d+(?![\w-])")


def plant(mode: str, lesson: Lesson, spans: list[Span]) -> tuple[Lesson, str]:
    """The spoiled lesson, and the words that were planted."""
    lesson = lesson.model_copy(deep=True)
    spoiled = _spoil_a_fact(lesson) if mode == "accuracy_failure" else _add_jargon(lesson, spans)
    return lesson, spoiled.text


def _spoil_a_fact(lesson: Lesson) -> Statement:
    prose = [statement for statement in lesson.statements if statement.kind != "code"]
    fact = max(prose, key=lambda s: (bool(s.cites), s.kind == "fact", bool(_NUMBER.search(s.text))))
    changed = _NUMBER.sub(lambda number: str(int(number[0]) * 3 + 17), fact.text, count=1)
    fact.text = changed if changed != fact.text else f"{fact.text.rstrip('.:!')} in exactly 97% of cases."
    return fact


def _add_jargon(lesson: Lesson, spans: list[Span]) -> Statement:
    known = " ".join(span.text for span in spans).lower()
    term = min(_JARGON, key=known.count)
    planted = Statement(id="aside", kind="link", text=f"Keep the {term} in mind as you read on.", layout="paragraph")
    lesson.sections[0].statements.append(planted)
    return planted
