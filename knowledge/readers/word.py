"""Word documents. Headers, footers, footnotes, comments and deleted text are left out."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import docx
from docx.oxml.ns import qn

from knowledge.readers.blocks import (
    MARK,
    MONOSPACED,
    TERM_START,
    Block,
    looks_like_title,
    plain,
    table_rows,
    term,
    typed_item,
    visible,
)
from knowledge.readers.limits import check_length
from knowledge.readers.office import MATH, equation, package, styled

_VALUE = qn("w:val")
_WRAPPERS = {qn(f"w:{tag}") for tag in ("hyperlink", "ins", "moveTo", "smartTag", "sdt", "sdtContent", "fldSimple")}
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Headings made by hand, in bold or capitals, rank below those with a style.
_MANUAL_LEVEL = 8


def read_docx(data: bytes) -> list[Block]:
    with package(data, "DOCX") as file:
        document = docx.Document(file)
        check_length(sum(len(text.text or "") for text in document.element.iter(qn("w:t"))))
        return _Reader(document).read()


def _unwrapped(element: Any) -> Iterator[Any]:
    for child in element:
        if child.tag in _WRAPPERS or child.tag == f"{MATH}oMathPara":
            yield from _unwrapped(child)
        else:
            yield child


def _setting(element: Any, *path: str) -> str | None:
    """A property's value; "on" for one that is merely present."""
    found = None if element is None else element.find("/".join(qn(f"w:{name}") for name in path))
    return None if found is None else found.get(_VALUE, "on")


def _is_on(run: Any, name: str) -> bool:
    return _setting(run, "rPr", name) not in (None, "0", "false")


def _text(paragraph: Any) -> str:
    pieces: list[tuple[bool, str]] = []
    for run in _unwrapped(paragraph):
        if run.tag == f"{MATH}oMath":
            pieces.append((False, equation(run)))
        elif run.tag == qn("w:r") and not _is_on(run, "vanish") and not _is_on(run, "strike"):
            text = "".join(part.text or "" if part.tag == qn("w:t") else _CHARACTERS.get(part.tag, "") for part in run)
            shift = {"superscript": 1, "subscript": -1}.get(_setting(run, "rPr", "vertAlign") or "", 0)
            is_bold = _is_on(run, "b") or _setting(run, "rPr", "rStyle") == "Strong"
            if text:
                pieces.append((is_bold, styled("".join(words for _, words in pieces[-3:]), text, shift)))
    runs = ((bold, "".join(text for _, text in group)) for bold, group in groupby(pieces, lambda piece: piece[0]))
    return "".join(term(text) if bold else text for bold, text in runs)


class _Reader:
    def __init__(self, document: Any) -> None:
        self.body = document.element.body
        self.styles = {style.style_id: style.element for style in document.styles}
        self.counts: Counter[tuple[str, str]] = Counter()
        self.blocks: list[Block] = []
        self.formats: dict[tuple[str, str], str | None] = {}
        for relation in document.part.rels.values():
            if relation.reltype.endswith("/numbering"):
                self.learn_lists(relation.target_part.element)

    def learn_lists(self, numbering: Any) -> None:
        designs = {design.get(qn("w:abstractNumId")): design for design in numbering.findall(qn("w:abstractNum"))}
        for entry in numbering.findall(qn("w:num")):
            for level in designs.get(_setting(entry, "abstractNumId"), []):
                self.formats[entry.get(qn("w:numId")), level.get(qn("w:ilvl"))] = _setting(level, "numFmt")

    def read(self) -> list[Block]:
        self.contents(self.body)
        return self.blocks

    def contents(self, parent: Any) -> None:
        for element in _unwrapped(parent):
            if element.tag == qn("w:p"):
                self.paragraph(element)
            elif element.tag == qn("w:tbl"):
                self.table(element)

    def paragraph(self, element: Any) -> None:
        style = self.styles.get(_setting(element, "pPr", "pStyle"))
        name = (_setting(style, "name") or "").lower()
        text = _text(element)
        words = plain(text)
        if not words or name.startswith(("toc", "bibliography", "table of figures", "index", "subtitle")):
            return
        outline = _setting(element, "pPr", "outlineLvl") or _setting(style, "pPr", "outlineLvl") or ""
        heading = re.fullmatch(r"heading (\d)", name)
        fonts = [font.get(qn("w:ascii"), "") for font in element.iter(qn("w:rFonts"))]
        is_typed = len(fonts) >= len(element.findall(qn("w:r"))) > 0 and all(map(MONOSPACED.search, fonts))
        if (name == "title" or heading or re.fullmatch("[0-8]", outline)) and len(words) < 200:
            level = int(heading[1]) if heading else 0 if name == "title" else int(outline) + 1
            self.blocks.append(Block(text, "heading", level=level))
        elif re.search(r"\bcode\b|preformatted", name) or (is_typed and not words.endswith(".")):
            self.code(text)
        elif element.find(f".//{MATH}oMath") is not None and element.find(f".//{qn('w:t')}") is None:
            self.blocks.append(Block(text, "formula"))
        elif name == "caption":
            self.blocks.append(Block(text, use="caption"))
        elif not self.item(text, element, style):
            is_bold = text.strip() == term(text.strip()[1:-1]) and text.count(TERM_START) == 1
            if looks_like_title(words) and (is_bold or words.isupper()):
                level = _MANUAL_LEVEL - bool(re.match(r"(?i)(?:chapter|part|unit) \w+", words))
                self.blocks.append(Block(text, "heading", level=level))
            else:
                self.blocks.append(typed_item(Block(text)))

    def code(self, text: str) -> None:
        line = MARK.sub("", visible(text)).rstrip()
        if self.blocks and self.blocks[-1].kind == "code":
            self.blocks[-1].text += f"\n{line}"
        else:
            self.blocks.append(Block(line, "code"))

    def item(self, text: str, element: Any, style: Any) -> bool:
        number = _setting(element, "pPr", "numPr", "numId") or _setting(style, "pPr", "numPr", "numId")
        if not number or number == "0":
            return False
        key = number, _setting(element, "pPr", "numPr", "ilvl") or "0"
        marker = self.formats.get(key) or "bullet"
        if marker == "bullet" and not (self.blocks and self.blocks[-1].item):
            self.counts[key] = 0
        self.counts[key] += 1
        for deeper in range(int(key[1]) + 1, 9):
            self.counts[number, str(deeper)] = 0
        self.blocks.append(Block(text, item=self.counts[key], numbered=marker != "bullet", lettered="Letter" in marker))
        return True

    def table(self, element: Any) -> None:
        grid = [[cell for cell in _unwrapped(row) if cell.tag == qn("w:tc")] for row in element.findall(qn("w:tr"))]
        if len(grid) < 2 or max(map(len, grid)) < 2:  # A box around ordinary paragraphs.
            for cell in (cell for row in grid for cell in row):
                self.contents(cell)
            return
        rows: list[list[str]] = []
        for cells in grid:
            row: list[str] = []
            for cell in cells:
                text = " ".join(map(_text, cell.iter(qn("w:p"))))
                if _setting(cell, "tcPr", "vMerge") in ("on", "continue") and rows:
                    text = "".join(rows[-1][len(row) : len(row) + 1])
                row += [text] * min(int(_setting(cell, "tcPr", "gridSpan") or 1), 63)
            rows.append(row)
        self.blocks += table_rows(rows[0], [(0, row) for row in rows[1:]])
