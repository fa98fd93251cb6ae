"""PDF and Office files, folders, selectors, and files that cannot be used."""

import io
import zipfile
from pathlib import Path

import docx
import pptx
import pytest
from docx.oxml import parse_xml

from knowledge import documents
from knowledge.documents import distinct_names, read_bytes, read_source
from knowledge.readers import office
from signatures.errors import InputError
from tests.documents import line, pdf

TEXT = "# Café\n\nThe “crème” costs €2.\nIt is sweet.\n"
ENCRYPTED = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"


def read(path, data, selector=""):
    path.write_bytes(data)
    (document,) = read_source(f"{path}{selector}", pytest.fail)
    return document


def saved(file):
    file.save(buffer := io.BytesIO())
    return buffer.getvalue()


def handbook():
    bodies = [
        [
            line("Rivers", 700, size=16),
            line("A river carries sedi-", 670),
            line("ment to the low-", 658),
            line("lying coast. It slows down and", 646),
        ],
        [line("drops its load there.", 700), line("Deltas", 670, font="bold"), line("A delta grows each year.", 655)],
        [line("1. Measure the depth.", 700), line("2. Write it down.", 688), line("depth = 3", 660, font="code")],
    ]
    return pdf([[line("Field Handbook", 760), *body, line(f"Page {n}", 30)] for n, body in enumerate(bodies, 1)])


def test_pdf_lines_become_sentences_without_headers(tmp_path):
    found = read(tmp_path / "a.pdf", handbook()).spans
    assert [(span.text, span.place, span.heading) for span in found] == [
        ("A river carries sediment to the low-lying coast.", "page 1", "Rivers"),
        ("It slows down and drops its load there.", "page 1", "Rivers"),
        ("A delta grows each year.", "page 2", "Deltas"),
        ("Measure the depth.", "page 3", "Deltas"),
        ("Write it down.", "page 3", "Deltas"),
        ("depth = 3", "page 3", "Deltas"),
    ]
    assert (found[4].item, found[4].numbered, found[5].kind) == (2, True, "code")


def test_pdf_columns_drawn_across_the_page_are_read_down_it(tmp_path):
    left = ["The first column starts up here", "and runs on down the page", "until it comes to an end."]
    right = ["The second column is beside it", "and also runs down the page", "until it too has an end."]
    page = [line(text, 700 - 12 * n, x) for n in range(3) for x, text in ((72, left[n]), (320, right[n]))]
    assert [span.text for span in read(tmp_path / "a.pdf", pdf([page])).spans] == [" ".join(left), " ".join(right)]


def test_pdf_tables_and_powers_keep_their_meaning(tmp_path):
    rows = [("Metal", "Density"), ("Iron", "7.9")]
    table = [
        line(cell, 650 - 14 * n, 72 + 150 * column) for n, row in enumerate(rows) for column, cell in enumerate(row)
    ]
    power = "BT /body 10 Tf 72 700 Td (It holds 10) Tj /body 7 Tf 4 Ts (12) Tj /body 10 Tf 0 Ts ( atoms.) Tj ET"
    found = read(tmp_path / "a.pdf", pdf([[power, *table]])).spans
    assert [span.text for span in found] == ["It holds 10^12 atoms.", "Iron: Density: 7.9"]


def test_a_stacked_pdf_fraction_is_a_division(tmp_path):
    page = [
        line("The current in the wire is given by this rule:", 700),
        *(line("I =", 660, 200), line("V + U", 667, 216), line("R", 653, 225)),
    ]
    formula = read(tmp_path / "a.pdf", pdf([page])).spans[-1]
    assert (formula.kind, formula.text) == ("formula", "I = (V + U)/R")


def test_docx(tmp_path):
    file = docx.Document()
    file.sections[0].header.paragraphs[0].text = "Draft copy"
    file.add_heading("Air", 1)
    paragraph = file.add_paragraph("Plants take in CO")
    paragraph.add_run("2").font.subscript = True
    paragraph.add_run(" through ")
    paragraph.add_run("stomata").bold = True
    paragraph.add_run(".")
    file.add_paragraph("Open the leaf.", "List Number")
    fraction = "<f><num><r><t>a+b</t></r></num><den><r><t>c</t></r></den></f>"
    file.add_paragraph()._p.append(parse_xml(f'<oMath xmlns="{office.MATH[1:-1]}">{fraction}</oMath>'))
    for cell, text in zip(file.add_table(2, 2)._cells, ["Gas", "Share", "Oxygen", "21%"], strict=True):
        cell.text = text
    found = read(tmp_path / "a.docx", saved(file)).spans
    assert [(span.kind, span.text) for span in found] == [
        ("text", "Plants take in CO2 through stomata."),
        ("text", "Open the leaf."),
        ("formula", "(a+b)/c"),
        ("table", "Oxygen: Share: 21%"),
    ]
    assert (found[0].heading, found[0].terms, found[1].numbered) == ("Air", ("stomata",), True)


def test_pptx_slides_can_be_chosen(tmp_path):
    deck = pptx.Presentation()
    for name in ("Rain", "Snow", "Hail"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = name, f"{name} falls."
        slide.notes_slide.notes_text_frame.text = f"{name} is water."
    found = read(tmp_path / "a.pptx", saved(deck), "#slides=2").spans
    assert [(span.text, span.place, span.heading) for span in found] == [
        ("Snow falls.", "slide 2", "Snow"),
        ("Snow is water.", "slide 2", "Snow"),
    ]


def test_pages_and_chapters_can_be_chosen(tmp_path):
    document = read(tmp_path / "a.pdf", handbook(), "#pages=3-9")
    assert {span.place for span in document.spans} == {"page 3"}
    assert "Field Handbook" not in [span.text for span in document.spans]
    assert document.location.endswith("a.pdf#pages=3-9")
    book = b"# 1. Rain\n\nIt falls.\n\n## Drops\n\nThey are round.\n\n# 2. Rain gauges\n\nThey measure."
    assert [span.text for span in read(tmp_path / "b.md", book, "#chapter=rain").spans] == [
        "It falls.",
        "They are round.",
    ]


def test_a_name_that_looks_like_a_selector_is_a_name(tmp_path):
    assert len(read(tmp_path / "C#chapter=1.md", TEXT.encode()).spans) == 2


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.md", TEXT.encode("utf-8-sig")),
        ("a.md", TEXT.replace("\n", "\r\n").encode()),
        ("a.md", TEXT.encode("utf-16")),
        ("a.md", TEXT.encode("cp1252")),
        ("A.MD", TEXT.encode()),
        ("урок 課.md", TEXT.encode()),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, data):
    document = read(tmp_path / name, data)
    assert (document.name, document.title) == (name, "Café")
    assert [(span.text, span.place) for span in document.spans] == [
        ("The “crème” costs €2.", "line 3"),
        ("It is sweet.", "line 4"),
    ]


@pytest.mark.parametrize(
    ("name", "data", "selector", "cause"),
    [
        ("a.md", b" \n", "", "is empty"),
        ("a.md", b"# Only a title", "", "no text"),
        ("a.txt", b"\x00\x01\x02", "", "binary"),
        ("a.pdf", pdf([["0 0 99 99 re f"]]), "", "scanned"),
        ("a.pdf", pdf([[]], ENCRYPTED), "", "encrypted"),
        ("a.pdf", b"%PDF-1.4 cut off", "", "corrupt"),
        ("a.docx", b"PK cut off", "", "corrupt"),
        ("a.pptx", b"\xd0\xcf\x11\xe0 locked", "", "encrypted"),
        ("a.xlsx", b"PK", "", "not in a supported format"),
        (".env", b"KEY=1", "", "hidden"),
        ("a.pdf", handbook(), "#pages=7-9", "It has pages 1-3"),
        ("a.pdf", handbook(), "#pages=x", "#pages=3-9"),
        ("a.md", TEXT.encode(), "#pages=1", "#chapter="),
        ("a.md", TEXT.encode(), "#chapter=Tea", "Its headings are: Café"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_named_with_the_cause(tmp_path, name, data, selector, cause):
    with pytest.raises(InputError) as error:
        read(tmp_path / name, data, selector)
    assert str(error.value).startswith(name) and cause in str(error.value)


def test_input_past_a_limit_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="20,000,000 characters"):
        read_bytes(b"a" * 20_000_001, "a.txt", "a.txt", ".txt")
    with pytest.raises(InputError, match="5,000 pages"):
        read_bytes(pdf([[]] * 5001), "a.pdf", "a.pdf", ".pdf")
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 2_000_000)
    monkeypatch.setattr(office, "MAX_XML_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_bytes(bomb.getvalue(), "a.docx", "a.docx", ".docx")
    monkeypatch.setattr(documents, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read(tmp_path / "a.md", TEXT.encode())


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(TEXT, encoding="utf-8")


def test_a_folder_skips_what_it_must_and_goes_on(tmp_path):
    folder = tmp_path / "notes"
    write(
        folder, "a.md", "sub/a.md", "bad.pdf", ".env", ".git/b.md", "out/lesson.md", "out/proof.json", "../outside.md"
    )
    (folder / "leaves.md").symlink_to(tmp_path / "outside.md")
    (folder / "secret.md").symlink_to(folder / ".env")
    skipped = []
    assert [document.name for document in read_source(str(folder), skipped.append)] == ["a.md", "sub/a.md"]
    assert sorted(message.split()[0] for message in skipped) == ["bad.pdf", "leaves.md"]


def test_a_lesson_written_beside_its_sources_is_not_read(tmp_path):
    write(tmp_path, "a.md", "lesson.md", "lesson.edited-1.md", "versions/old.md", "proof.json")
    assert [document.name for document in read_source(str(tmp_path), pytest.fail)] == ["a.md"]


def test_a_users_file_in_an_output_folder_is_still_read(tmp_path):
    write(tmp_path, "out/notes.md", "out/lesson.md", "out/proof.json")
    assert [Path(document.location).name for document in read_source(str(tmp_path), pytest.fail)] == ["notes.md"]


def test_files_of_one_name_are_told_apart(tmp_path):
    write(tmp_path, "x/a.md", "y/a.md", "b.md")
    found = [read_source(str(tmp_path / name), pytest.fail)[0] for name in ("x/a.md", "y/a.md", "b.md")]
    assert [document.spans[0].source for document in distinct_names(found)] == ["x/a.md", "y/a.md", "b.md"]


def test_a_scanned_page_among_others_is_named():
    picture = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    data = pdf([[line("A lock lifts boats from one level of a canal to the next level.", 700)], [picture], []])
    assert read_bytes(data, "a.pdf", "a.pdf", ".pdf").gaps == [
        "a.pdf has pages that are only pictures (2). Run OCR on it to use them."
    ]
