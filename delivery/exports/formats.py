"""The files that a run can be exported as. Each writer's library loads only when its file is asked for."""

from signatures.errors import InputError
from signatures.runs import Record

FORMATS = {
    "handout": ("handout.html", "handout.docx"),
    "key": ("answer-key.html", "answer-key.docx"),
    "gift": ("quiz.gift.txt",),  # Moodle expects a text file
    "anki": ("deck.apkg",),
}


def available(record: Record) -> list[str]:
    """The formats that this run has the content for."""
    lesson = record.structure
    has_terms = lesson and any(statement.term for statement in lesson.statements)
    content = {"handout": lesson, "key": record.quiz, "gift": record.quiz, "anki": record.quiz or has_terms}
    return [name for name in FORMATS if content[name]]


def export(record: Record, file: str) -> bytes:
    from delivery.pages.lesson import lesson_of
    from delivery.pages.render import render
    from delivery.pages.view import View

    view, quiz = View(lesson_of(record), links=False), record.quiz
    title = view.lesson.title
    if not any(file in FORMATS[name] for name in available(record)):
        raise InputError(f"This lesson has no quiz, so there is no {file}. Run it again with the quiz on.")
    if file.endswith(".docx"):
        from delivery.exports import word

        return word.handout(view, quiz) if file in FORMATS["handout"] else word.answer_key(title, quiz)
    if file in FORMATS["anki"]:
        from delivery.exports.anki import deck

        return deck(record.topic, view, quiz)
    if file in FORMATS["gift"]:
        from delivery.exports.gift import gift

        return gift(title, quiz).encode()
    template = "handout.html" if file in FORMATS["handout"] else "answer_key.html"
    return render(template, view=view, title=title, quiz=quiz).encode()
