"""Reading lessons: ours, anybody's Markdown, and plain text."""

import textwrap

import pytest

from program.checks.form import check_form
from program.checks.limits import MAX_WORDS, read_lesson
from program.checks.text import parse_lesson
from program.markdown import render
from signatures.errors import InputError
from signatures.lesson import Lesson, Section, Statement
from signatures.sources import Cite


def ours(**more):
    cite = Cite(source="my notes.md", where="", quote="q", heading="Basics", place="line 3")
    statements = [
        Statement(id="a", kind="definition", text="A volt is a push.", term="volt", cites=[cite]),
        Statement(id="b", kind="background", text="An amp is a flow."),
        Statement(id="c", kind="link", text="Use `a[0]`, *stars* and item [7] as <b> does.", layout="bullet"),
        Statement(id="d", kind="code", text="x = 1", cites=[cite]),
    ]
    return render(
        Lesson(title="Power", sections=[Section(role="what", heading="Words", statements=statements)], **more)
    )


def texts(markdown):
    return [sentence.text for sentence in parse_lesson(markdown).sentences]


def test_our_own_markdown_reads_back_as_it_was_written():
    lesson = parse_lesson(ours(known_issues=["Jargon explained: a term is late."]))
    assert [(s.text, s.marks, s.background) for s in lesson.sentences] == [
        ("A volt is a push.", (1,), False),
        ("An amp is a flow.", (), True),
        ("Use `a[0]`, *stars* and item [7] as <b> does.", (), False),
        ("x = 1", (1,), False),
    ]
    assert (lesson.title, lesson.headings, len(lesson.issues)) == ("Power", ["Words"], 1)
    assert (lesson.sources[1].source, lesson.sources[1].place) == ("my notes.md", "line 3")


@pytest.mark.parametrize(
    "hidden",
    [
        ours() + "- The moon is made of cheese.\n",
        ours() + "- The moon is made of cheese: [1]\n",
        ours() + "\nThe moon is made of cheese.\n",
        ours(known_issues=["The moon is made of cheese."]),
        ours() + "\n> **Known issues**\n>\n> - C1 The moon is made of cheese.\n",
        ours() + "\n<div>The moon is made of cheese.</div>\n",
    ],
)
def test_a_claim_cannot_hide_among_the_sources_or_in_a_box(hidden):
    assert "The moon is made of cheese" in parse_lesson(hidden).plain


def test_a_citation_mark_always_ends_a_sentence():
    assert texts("The difference is V. [3] Voltage is a push. [4]") == ["The difference is V.", "Voltage is a push."]


def test_wrapping_and_line_endings_change_only_line_numbers():
    text = "A cell is small. It holds water and salt. Cells join to form a leaf."
    wrapped = "\r\n".join(["\ufeff---", "title: x", "---", "# Cells", "", *textwrap.wrap(text, 20)])
    assert texts(wrapped) == texts(text)
    assert [sentence.line for sentence in parse_lesson(wrapped).sentences] == [6, 6, 8]


def test_plain_text_has_headings_and_lists_too():
    lesson = parse_lesson("Tides\n\nWhy they come\n\nThe moon pulls.\n\n• Water rises.\n• Water falls.\n")
    assert (lesson.title, lesson.headings) == ("Tides", ["Why they come"])
    assert [sentence.item for sentence in lesson.sentences] == [0, 1, 2]
    assert texts("Blue stands for the sea") == ["Blue stands for the sea"]


def test_a_quote_is_found_across_markup_but_never_invented():
    lesson = parse_lesson(ours())
    assert lesson.locate("a **volt** is\na push. [1] An amp").text == "A volt is a push."
    assert [lesson.locate(quote) for quote in ("A volt is a pull", "", "olt is")] == [None] * 3


@pytest.mark.parametrize(
    ("text", "cause"), [("# Title\n", "no text"), ("word " * (MAX_WORDS + 1), "limit")], ids=["empty", "huge"]
)
def test_an_empty_or_huge_lesson_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_lesson(text)


def test_the_form_gate_names_each_missing_part():
    points = "\n".join(["- " + "Water runs down the hill. " * 9] * 3)
    whole = "# T\n\n" + "".join(f"## {name}\n\n{points}\n\n" for name in ("A", "B", "Key takeaways", "Next steps"))
    assert check_form(whole).status == "PASS"
    assert [f.reason for f in check_form(whole.replace("Next steps", "End")).findings] == [
        "The lesson has no next steps."
    ]
    assert len(check_form("# T\n\nOne line.").findings) == 5
