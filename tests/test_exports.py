"""Each export is read back by something other than what wrote it."""

import io
import json
import re
import shutil
import sqlite3
import subprocess
import zipfile

import mammoth
import pytest
from lxml import etree, html

from delivery.exports.formats import available, export
from signatures.errors import InputError
from tests.sample_record import AWKWARD, MARKUP, sample_record

OPTIONS = ["%50% a -> b", "x = {1}", "~1012 Ω", "a < b"]


def words(markup):
    tree = html.fromstring(f"<div>{markup.replace('<br>', ' ')}</div>")
    assert not tree.xpath("//img | //script")
    return " ".join(tree.text_content().split())


def read(name, record=None):
    data = export(record or sample_record(), name)
    if name.endswith(".docx"):
        return words(mammoth.convert_to_html(io.BytesIO(data)).value)
    return words(html.tostring(html.fromstring(data).body, encoding="unicode"))


@pytest.mark.parametrize("name", ["handout.html", "handout.docx"])
def test_a_handout_has_the_lesson_glossary_questions_and_credits_but_no_checks_or_answers(name):
    text = read(name)
    for wanted in (AWKWARD, MARKUP, "Zoë", "amps<2>", "Glossary", "not from your sources", "circuits.md", *OPTIONS):
        assert wanted in text
    assert 'if volts < 5: print("low")' in text
    assert not re.search("proved|Jargon|Because|answer", text, re.IGNORECASE)


@pytest.mark.parametrize("name", ["answer-key.html", "answer-key.docx"])
def test_the_key_gives_each_answer_and_why(name):
    text = read(name)
    assert "B) It slows current" in text and f"A) {OPTIONS[0]}" in text and f"Because {AWKWARD}." in text
    assert "It makes light" not in text


def test_word_gets_real_equations():
    document = zipfile.ZipFile(io.BytesIO(export(sample_record(), "handout.docx"))).read("word/document.xml")
    fractions = etree.fromstring(document).iterfind(".//{*}oMath/{*}f")
    assert [["".join(side.itertext()) for side in f] for f in fractions] == [["V", "I"], ["12.0\xa0V", "2.50\xa0A"]]


def test_a_control_character_does_not_spoil_a_word_file():
    record = sample_record()
    record.structure.statements[0].text = "A bell\x07 rings."
    assert "A bell rings." in read("handout.docx", record)


def by_the_manual(text):
    """Multiple-choice GIFT as Moodle's manual gives it. Any control character that is not escaped fails the match."""
    field = r"(?:[^\\~=#{}:]|\\[~=#{}:])*"
    shape = rf"::{field}::\[html\]({field})\{{\s*((?:[=~](?![%\[]){field})+)####({field})\}}\s*"
    for block in text.split("\n\n"):
        stem, answers, feedback = re.fullmatch(shape, block).groups()
        assert "->" not in answers
        signs, options = zip(*re.findall(rf"([=~])({field})", answers), strict=True)
        stem, feedback, *options = (re.sub(r"\\(.)", r"\1", part) for part in (stem, feedback, *options))
        yield stem, options, [sign == "=" for sign in signs], feedback


def by_gift_pegjs(text):
    script = "console.log(JSON.stringify(require('gift-pegjs').parse(require('fs').readFileSync(0, 'utf8'))))"
    done = shutil.which("node") and subprocess.run(["node", "-e", script], input=text.encode(), capture_output=True)
    if not done or b"MODULE_NOT_FOUND" in done.stderr:
        pytest.skip("needs node, with the package gift-pegjs on NODE_PATH")
    for found in json.loads(done.stdout):
        assert found["type"] == "MC"
        options, marks = zip(*((c["text"]["text"], c["isCorrect"]) for c in found["choices"]), strict=True)
        yield found["stem"]["text"], options, list(marks), found["globalFeedback"]["text"]


@pytest.mark.parametrize("parse", [by_the_manual, by_gift_pegjs])
def test_gift_reads_back(parse):
    record = sample_record()
    record.structure.title = "A :: {title}\n\nC#"
    record.quiz[0].question = "What does\n\na resistor do?"
    first, (stem, options, marks, feedback) = parse(export(record, "quiz.gift.txt").decode())
    assert (words(first[0]), first[2]) == ("What does a resistor do?", [False, True, False])
    assert words(stem) == f"{AWKWARD} {MARKUP}?"
    assert (list(map(words, options)), marks) == (OPTIONS, [True, False, False, False])
    assert words(feedback) == f"Because {AWKWARD}."


def anki_notes(record, folder):
    zipfile.ZipFile(io.BytesIO(export(record, "deck.apkg"))).extractall(folder)
    database = sqlite3.connect(folder / "collection.anki2")
    rows = database.execute("SELECT guid, flds FROM notes JOIN cards ON nid = notes.id ORDER BY notes.id").fetchall()
    database.close()
    return {guid: [words(field) for field in fields.split("\x1f")] for guid, fields in rows}


def test_anki_has_a_card_for_each_term_and_question_and_keeps_their_ids(tmp_path):
    record = sample_record()
    notes = anki_notes(record, tmp_path)
    ampere, resistor, plain, awkward = notes.values()
    assert ampere == ["Explain: ampere", "An ampere is a unit of current.", "(not from your sources)"]
    assert resistor[2] == "circuits.md, Resistance, line 25"
    assert plain[1].startswith("B) It slows current")
    assert awkward[0].startswith(f"{AWKWARD} {MARKUP}? A) {OPTIONS[0]} B) {OPTIONS[1]}")
    record.structure.statements[0].text = "A resistor limits current."
    assert anki_notes(record, tmp_path).keys() == notes.keys()


def test_a_lesson_without_a_quiz_says_why_it_has_no_key():
    record = sample_record().model_copy(update={"quiz": []})
    assert available(record) == ["handout", "anki"]
    with pytest.raises(InputError, match="no quiz"):
        export(record, "quiz.gift.txt")
