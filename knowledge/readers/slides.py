"""PowerPoint decks: titles, text, tables, chart data and speaker notes."""

from collections.abc import Iterator
from typing import Any

import pptx
from pptx.oxml.ns import qn

from knowledge.readers.blocks import TERM_END, TERM_START, Block, plain, table_rows, term
from knowledge.readers.limits import check_length, check_pages
from knowledge.readers.office import MATH, equation, package, styled
from knowledge.readers.selectors import Selector

_FURNITURE = ("FOOTER", "HEADER", "DATE", "SLIDE_NUMBER")


def read_pptx(data: bytes, selector: Selector) -> list[Block]:
    blocks: list[Block] = []
    with package(data, "PPTX") as file:
        slides = list(pptx.Presentation(file).slides)
        numbers = selector.numbers(len(slides), "slide")
        check_pages(len(numbers), "slide")
        for number in numbers:
            if slides[number - 1].element.get("show") != "0":
                blocks += _slide(slides[number - 1], number)
    check_length(sum(len(block.text) for block in blocks))
    return blocks


def _slide(slide: Any, number: int) -> Iterator[Block]:
    title = slide.shapes.title
    yield Block(title.text if title is not None else "", "heading", place=number, level=1)
    for shape in _shapes(slide.shapes):
        role = shape.placeholder_format.type.name if shape.is_placeholder else ""
        if shape == title or role in _FURNITURE or (role == "SUBTITLE" and number == 1):
            continue
        if shape.has_text_frame:
            yield from _paragraphs(shape.text_frame, number, bulleted=role in ("BODY", "OBJECT"))
        elif getattr(shape, "has_table", False):
            rows = [[" ".join(map(_text, c.text_frame.paragraphs)) for c in row.cells] for row in shape.table.rows]
            header = rows.pop(0) if len(rows) > 1 else []
            yield from table_rows(header, [(number, row) for row in rows])
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart, number)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
        yield from _paragraphs(notes, number, bulleted=False)


def _shapes(shapes: Any) -> Iterator[Any]:
    """In reading order, which need not be the order in which they were drawn."""
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        yield from _shapes(shape.shapes) if hasattr(shape, "shapes") else [shape]


def _paragraphs(frame: Any, number: int, bulleted: bool) -> Iterator[Block]:
    paragraphs = [(paragraph._p, text) for paragraph in frame.paragraphs if plain(text := _text(paragraph))]
    for position, (element, text) in enumerate(paragraphs, 1):
        numbered = element.find(f".//{qn('a:buAutoNum')}") is not None
        is_item = numbered or (bulleted and len(paragraphs) > 1)
        yield Block(text, place=number, item=position if is_item else 0, numbered=numbered)


def _text(paragraph: Any) -> str:
    text = ""
    for run in paragraph._p:
        words = run.findtext(qn("a:t")) or ""
        style = run.find(qn("a:rPr"))
        style = {} if style is None else style.attrib
        if (math := next(run.iter(f"{MATH}oMath"), None)) is not None:
            words = equation(math)
        words = styled(text[-20:], words, int(float(style.get("baseline", "0").rstrip("%"))))
        text += " " if run.tag == qn("a:br") else term(words) if style.get("b") == "1" else words
    return text.replace(TERM_END + TERM_START, "")


def _chart(chart: Any, number: int) -> Iterator[Block]:
    try:
        plots = list(chart.plots)
    except ValueError:  # A kind of chart that the library does not know.
        return
    for plot in plots:
        series = list(plot.series)
        columns = zip(plot.categories, *(line.values for line in series), strict=False)
        rows = [[str(name), *("" if v is None else f"{v:.12g}" for v in values)] for name, *values in columns]
        yield from table_rows(["", *(line.name for line in series)], [(number, row) for row in rows])
