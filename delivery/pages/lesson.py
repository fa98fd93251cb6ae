"""lesson.html: the lesson with its proof, checks and quiz, in one file that works offline."""

from typing import Any

from delivery.pages.render import render
from delivery.pages.view import View
from signatures.errors import InputError
from signatures.lesson import Lesson
from signatures.runs import Record


def lesson_of(record: Record) -> Lesson:
    if record.structure is None:
        raise InputError(
            f"Run {record.run_id} has no lesson: its status is {record.status}. Resume it or run it again."
        )
    return record.structure


def render_page(record: Record, template: str = "lesson.html", **values: Any) -> str:
    """The web app passes a template that extends the page."""
    return render(template, record=record, view=View(lesson_of(record)), **values)
