"""The quiz in Moodle's GIFT format."""

import re

from delivery.pages.text import inline
from signatures.quiz import Question

# A leading % would be read as a weight and a leading [ as a text format, and GIFT has no escape for either.
_ENTITIES = str.maketrans({"%": "&#37;", "[": "&#91;", "\\": "&#92;"})


def _field(text: str) -> str:
    """As HTML, which disarms the `->` of matching questions, and on one line, since a blank one ends a question."""
    return re.sub(r"[~=#{}:]", r"\\\g<0>", str(inline(" ".join(text.split()))).translate(_ENTITIES))


def gift(title: str, quiz: list[Question]) -> str:
    # Moodle shows a question's name as plain text, so the name takes no entities.
    name = " ".join(re.sub(r"[^\w',.?+()-]", " ", title).split())
    questions = []
    for number, question in enumerate(quiz, 1):
        lines = [f"::{name} {number}::[html]{_field(question.question)} {{"]
        lines += [f"\t{'=' if n == question.answer else '~'}{_field(text)}" for n, text in enumerate(question.options)]
        if question.explanation:
            lines.append(f"\t####{_field(question.explanation)}")
        questions.append("\n".join([*lines, "}\n"]))
    return "\n".join(questions)
