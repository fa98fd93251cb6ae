"""What the judge will read."""

from program.checks.text import LessonText, parse_lesson
from signatures.errors import InputError

MAX_WORDS = 10_000
MAX_CHARACTERS = 100_000


def read_lesson(markdown: str) -> LessonText:
    if len(markdown) > MAX_CHARACTERS or len(markdown.split()) > MAX_WORDS:
        raise InputError(
            f"The lesson is over the limit of {MAX_WORDS:,} words or {MAX_CHARACTERS:,} characters. Check it in parts."
        )
    lesson = parse_lesson(markdown)
    if not lesson.sentences:
        raise InputError("The lesson has no text to check.")
    return lesson
