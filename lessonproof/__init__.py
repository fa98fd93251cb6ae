"""Lessonproof from Python: `Lessonproof().run("HTTP redirects", "redirects.md")` gives the run's `Record`."""

from lessonproof.api import Lessonproof
from program.settings import Settings
from signatures.errors import Cancelled, InputError, LessonproofError
from signatures.events import Event
from signatures.runs import Record, Status

__all__ = ["Cancelled", "Event", "InputError", "Lessonproof", "LessonproofError", "Record", "Settings", "Status"]
