"""The handout and the answer key as Word documents, in named styles that a teacher can restyle."""

from io import BytesIO
from itertools import count

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from delivery.pages import formula
from delivery.pages.text import pieces, term_pattern
from delivery.pages.view import Line, View
from delivery.terminal import inert
from program.markdown import BACKGROUND_MARK
from program.quiz.markdown import lettered
from signatures.lesson import Statement
from signatures.quiz import Question

_GREEN = RGBColor(0x1B, 0x6B, 0x5A)
_MONO = "Consolas"
# Word's name for each MathML layout, and for its two parts.
_LAYOUTS = {"mfrac": ("f", "num", "den"), "msup": ("sSup", "e", "sup"), "msub": ("sSub", "e", "sub")}


def handout(view: View, quiz: list[Question]) -> bytes:
    document = _start(view.lesson.title)
    for part in view.parts:
        _write(document.add_heading(), part.section.heading)
        for group in part.groups:
            for number, block in zip(count(group.start), group.blocks):
                if group.layout == "code":
                    _listing(document, block.lines[0])
                    continue
                paragraph = document.add_paragraph(style={"bullet": "List Bullet", "step": "Step"}.get(group.layout))
                if group.layout == "step":
                    paragraph.add_run(f"{number}.\t")
                for line in block.lines:
                    _statement(paragraph, line.statement)
                    _marks(paragraph, line)
                    paragraph.add_run(" ")
    if view.glossary:
        document.add_heading("Glossary")
    for entry in view.glossary:
        paragraph = _write(document.add_paragraph(), f"{entry.term}: ", bold=True)
        _statement(paragraph, entry.model_copy(update={"term": ""}))
    if quiz:
        document.add_heading("Questions")
    for number, question in enumerate(quiz, 1):
        _write(document.add_paragraph(style="Question"), f"{number}.\t{question.question}")
        for index in range(len(question.options)):
            _write(document.add_paragraph(style="Option"), lettered(question, index))
    if view.credits:
        document.add_heading("Sources")
    for source, places in view.credits.items():
        document.add_paragraph().add_run(inert(source)).bold = True
        document.add_paragraph(inert("\n".join(f"[{number}] {where}" for number, where in places)), "Source")
    return _save(document)


def answer_key(title: str, quiz: list[Question]) -> bytes:
    document = _start(f"Answer key: {title}")
    for number, question in enumerate(quiz, 1):
        _write(document.add_paragraph(style="Question"), f"{number}.\t{question.question}")
        _write(document.add_paragraph(style="Option"), lettered(question, question.answer), bold=True)
        _write(document.add_paragraph(style="Option"), question.explanation)
    return _save(document)


def _start(title: str) -> Document:
    document = docx.Document()
    properties, styles = document.core_properties, document.styles
    properties.title, properties.author, properties.comments = inert(title)[:255], "", ""
    styles["Normal"].font.name, styles["Normal"].font.size = "Georgia", Pt(11)
    styles["Title"].font.color.rgb = styles["Heading 1"].font.color.rgb = _GREEN
    for name in ("Step", "Question", "Option", "Code", "Source"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        styles[name].paragraph_format.left_indent = Cm(0.75)
    for name in ("Step", "Question"):
        styles[name].paragraph_format.first_line_indent = Cm(-0.75)
    for name in ("Question", "Option"):
        styles[name].paragraph_format.space_after = Pt(3)
    styles["Question"].paragraph_format.space_before = Pt(10)
    styles["Question"].paragraph_format.keep_with_next = True
    styles["Code"].font.name = _MONO
    styles["Code"].font.size = styles["Source"].font.size = Pt(9)
    _write(document.add_heading(level=0), title)
    return document


def _save(document: Document) -> bytes:
    buffer = BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def _write(paragraph: Paragraph, text: str, bold: bool | None = None) -> Paragraph:
    # XML cannot hold control characters.
    for style, part in pieces(inert(text)):
        font = paragraph.add_run(part).font
        font.bold = bold
        if style == "code":
            font.name = _MONO
        elif style:
            setattr(font, "superscript" if style == "sup" else "subscript", True)
    return paragraph


def _statement(paragraph: Paragraph, statement: Statement) -> None:
    text = statement.text
    found = statement.term and term_pattern(statement.term).search(text)
    if found and text.count("`", 0, found.start()) % 2 == 0:
        _write(_write(paragraph, text[: found.start()]), found[0], bold=True)
        text = text[found.end() :]
    _write(paragraph, text)
    if statement.kind == "background":
        paragraph.add_run(f" {BACKGROUND_MARK.strip('*')}").italic = True


def _marks(paragraph: Paragraph, line: Line) -> None:
    # In brackets, so that a mark after a number is not read as a power.
    font = paragraph.add_run("".join(f"[{number}]" for number in line.marks)).font
    font.superscript, font.color.rgb = True, _GREEN


def _listing(document: Document, line: Line) -> None:
    text = inert(line.statement.text)
    paragraph = document.add_paragraph(style="Code")
    if line.statement.language == "formula":
        for number, row in enumerate(text.splitlines()):
            paragraph.add_run("\n" * bool(number))
            paragraph._p.append(_math("oMath", *_equation(formula.parse(row))))
    else:
        paragraph.add_run(text)
    paragraph.add_run("  ")
    _marks(paragraph, line)


def _math(tag: str, *children: BaseOxmlElement) -> BaseOxmlElement:
    element = OxmlElement(f"m:{tag}")
    element.extend(children)
    return element


def _equation(node: formula.Node) -> list[BaseOxmlElement]:
    if node.tag in _LAYOUTS:
        layout, *parts = _LAYOUTS[node.tag]
        return [_math(layout, *(_math(part, *_equation(c)) for part, c in zip(parts, node.children, strict=True)))]
    if node.tag == "msqrt":
        return [_math("rad", _math("radPr", _math("degHide")), _math("deg"), _math("e", *_equation(node.children[0])))]
    if node.tag == "mrow":
        return [element for child in node.children for element in _equation(child)]
    text = _math("t")
    text.text = "\u00a0" if node.tag == "mspace" else node.text
    upright = node.tag in ("unit", "mspace", "mtext") or (node.tag == "mi" and len(node.text) > 1)
    return [_math("r", *([_math("rPr", _math("nor"))] if upright else []), text)]
