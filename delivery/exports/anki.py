"""A lesson's terms and questions as an Anki deck."""

import re
import tempfile
from pathlib import Path

import genanki

from delivery.pages.text import inline
from delivery.pages.view import View
from delivery.terminal import inert
from program.markdown import BACKGROUND_MARK
from program.quiz.markdown import lettered
from signatures.quiz import Question
from signatures.sources import digest

# Anki knows a note type by its id. Take a new id if the fields ever change.
_NOTE_TYPE = genanki.Model(
    1846203517,
    "Lessonproof",
    fields=[{"name": "Front"}, {"name": "Back"}, {"name": "Source"}],
    templates=[
        {
            "name": "Card",
            "qfmt": "{{Front}}",
            "afmt": '{{FrontSide}}<hr id="answer">{{Back}}<p class="source">{{Source}}</p>',
        }
    ],
    css=".card { font: 20px/1.5 Georgia, serif; max-width: 34em; margin: 1em auto; padding: 0 1em; text-align: left; }"
    ".source { font: 13px sans-serif; opacity: .7; }",
)


def _field(*lines: str) -> str:
    """Fields are HTML. Anki would also act on `[sound:…]`, `[latex]` and `\\(`."""
    return "<br>".join(inline(inert(line)) for line in lines).replace("[", "&#91;").replace("\\", "&#92;")


def deck(topic: str, view: View, quiz: list[Question]) -> bytes:
    """Ids come from the topic and each card's front, so a newer deck updates cards and keeps their history."""
    name = re.sub(":+", ":", view.lesson.title)  # `::` would make a subdeck
    cards = genanki.Deck(int(digest(topic)[:8], 16) + 2, name)  # deck 1 is Anki's own

    def add(tag: str, front: list[str], back: list[str], source: str) -> None:
        fields = [_field(*front), _field(*back), _field(source)]
        cards.add_note(genanki.Note(_NOTE_TYPE, fields, tags=[tag], guid=genanki.guid_for(topic, front[0])))

    for entry in view.glossary:
        places = dict.fromkeys(", ".join(filter(None, (cite.source, cite.where))) for cite in entry.cites)
        source = BACKGROUND_MARK.strip("*") if entry.kind == "background" else "; ".join(places)
        add("concept", [f"Explain: {entry.term}"], [entry.text], source)
    for question in quiz:
        options = [lettered(question, index) for index in range(len(question.options))]
        add("question", [question.question, "", *options], [options[question.answer], "", question.explanation], "")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "deck.apkg"
        genanki.Package(cards).write_to_file(path)
        return path.read_bytes()
