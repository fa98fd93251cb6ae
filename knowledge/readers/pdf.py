"""The lines of a PDF, with where they stand and how they are set. layout.py makes blocks of them."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from knowledge.readers import formulas
from knowledge.readers.blocks import MONOSPACED, Block, Unreadable, term
from knowledge.readers.layout import Line, to_blocks
from knowledge.readers.limits import check_length, check_pages
from knowledge.readers.selectors import Selector

# PDFium may be used by one thread at a time, even on different files.
_LOCK = threading.Lock()
_BOLD = re.compile(r"bold|black|heavy|demi|medi\b|-bd|cmbx", re.IGNORECASE)
# PDFium writes U+FFFE or U+0002 for a hyphen at the end of a line, with no line break after it.
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_COLUMN_GAP = 1.4


class _Word(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    size: float
    font: str
    spaced: bool


def read_pdf(data: bytes, selector: Selector, scanned: list[int]) -> list[Block]:
    """The numbers of pages that are only a picture are added to `scanned`."""
    try:
        with _LOCK, closing(pdfium.PdfDocument(data)) as document:
            count = len(document)
            chosen = selector.numbers(count, "page")
            check_pages(len(chosen), "page")
            # Running heads are known by their repetition, so a few pages more are looked at.
            near = {page for number in chosen for page in range(number - 2, number + 3) if 1 <= page <= count}
            pages, length = [], 0
            for number in sorted(near):
                with closing(document[number - 1]) as page:
                    pages.append(_lines(page, number))
                    if number in chosen and not pages[-1] and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                        scanned.append(number)
                length += sum(len(line.text) for line in pages[-1])
                check_length(length)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("is encrypted. Save a copy without the password.") from error
        raise Unreadable("is corrupt, or not a PDF file. Export or download it again.") from error
    blocks = to_blocks(pages, set(chosen))
    text = "".join(block.text for block in blocks)
    if len(text) < 10 * len(chosen):
        raise Unreadable("has no text layer: its pages are scanned pictures, or blank. Run OCR on it first.")
    if len(re.findall("[\ufffd\ue000-\uf8ff\x00-\x08]", text)) > len(text) / 4:
        raise Unreadable("has fonts that do not say which letters they draw. Run OCR on it first.")
    return blocks


def _lines(page: pdfium.PdfPage, number: int) -> list[Line]:
    rows: list[list[_Word]] = []
    for word in _with_fractions(_Page(page).words()):
        last = rows[-1][-1] if rows else None
        if last and abs(word.base - last.base) < 0.6 * max(word.size, last.size) and word.left > last.left - 1:
            rows[-1].append(word)
        else:
            rows.append([word])
    _, bottom, _, top = page.get_bbox()
    return [_line(row, number, bottom, top) for row in rows]


def _with_fractions(words: list[_Word]) -> Iterator[_Word]:
    """Make one word of a stacked fraction: a raised run of words, centred over a lowered one."""
    runs: list[list[_Word]] = []
    for word in words:
        first = runs[-1][0] if runs else None
        is_script = first and not word.spaced and word.size < first.size and word.left > runs[-1][-1].right - 1
        if first and (is_script or abs(word.base - first.base) < 0.15 * word.size):
            runs[-1].append(word)
        else:
            runs.append([word])
    number = 0
    while number < len(runs):
        run, following = runs[number], runs[number + 1 : number + 3]
        yield from run
        number += 1
        if len(following) == 2 and _is_fraction(before := run[-1], *following):
            text = formulas.fraction(*(_join(part, part[0].size, part[0].base) for part in following))
            right = max(part[-1].right for part in following)
            after = runs[number + 2][0] if number + 2 < len(runs) else None
            if before.text[-1].isdigit() or (
                after and after.text[0].isalnum() and 0 <= after.left - right < 0.25 * after.size
            ):
                text = f"({text})"
            yield before._replace(text=text, left=before.right, right=right, spaced=True)
            number += 2


def _is_fraction(before: _Word, top: list[_Word], bottom: list[_Word]) -> bool:
    size = before.size
    off_centre = abs(top[0].left + top[-1].right - bottom[0].left - bottom[-1].right) / 2
    return (
        0.2 * size < top[0].base - before.base < size
        and 0.2 * size < before.base - bottom[0].base < size
        and 0.1 * size < min(top[0].left, bottom[0].left) - before.right < size
        and off_centre < 0.25 * size
    )


def _line(words: list[_Word], number: int, bottom: float, top: float) -> Line:
    sizes: Counter[float] = Counter()
    for word in words:
        sizes[word.size] += len(word.text)
    size = sizes.most_common(1)[0][0]
    base = next(word.base for word in words if word.size == size)
    cells: list[list[_Word]] = [[words[0]]]
    for before, word in pairwise(words):
        follows_marker = before is words[0] and re.fullmatch(r"\W|\(?[\w.]{1,4}[.)]|\d\.\d", before.text)
        if word.left - before.right > _COLUMN_GAP * size and not follows_marker:
            cells.append([])
        cells[-1].append(word)
    parts = [
        Line(
            text=_join(cell, size, base),
            page=number,
            left=cell[0].left,
            right=cell[-1].right,
            base=base,
            size=size,
            margin=min(base - bottom, top - base) / ((top - bottom) or 1),
            font=cell[0].font if len({word.font for word in cell}) == 1 else "",
            bold=all(_BOLD.search(word.font) for word in cell),
            typed=all(MONOSPACED.search(word.font) for word in cell),
        )
        for cell in cells
    ]
    if len(parts) == 1:
        return parts[0]
    return parts[0]._replace(
        text=" ".join(part.text for part in parts),
        right=parts[-1].right,
        bold=all(part.bold for part in parts),
        cells=tuple(parts),
    )


def _join(words: list[_Word], size: float, base: float) -> str:
    line = ""
    for bold, group in groupby(words, lambda word: bool(_BOLD.search(word.font))):
        text = ""
        for word in group:
            shift = (word.base - base) / size if word.size < 0.9 * size and (line or text) else 0
            if shift > 0.15 and not word.spaced:
                text += formulas.raised((line + text)[-20:], word.text)
            elif shift < -0.08 and not word.spaced:
                text += formulas.subscript(text[-20:], word.text)
            else:
                text += " " * word.spaced + word.text
        line += term(text) if bold else text
    # A raised digit before a fraction bar is a numerator.
    return re.sub(r"\^(\d+) ?⁄_?", r" \1/", line).replace("⁄", "/").strip()


class _Page:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.text_page = page.get_textpage()
        self.handle = self.text_page.raw
        self.box, self.matrix, self.name = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        self.turned = page.get_rotation() != 0

    def words(self) -> list[_Word]:
        count = self.text_page.count_chars()
        text = self.text_page.get_text_range()
        if len(text) != count:  # Offsets must be PDFium's own.
            text = "".join(chr(raw.FPDFText_GetUnicode(self.handle, index)) for index in range(count))
        words: list[_Word] = []
        for match in _WORD.finditer(text):
            # Going letter by letter is slow, so only words that may hold a power or a footnote mark get it.
            indices = range(*match.span())
            last = match.start() + len(match[0].rstrip(".,;:)") or ".") - 1
            is_mixed = re.search(r"[\d=+/]", match[0]) or self.size(match.start()) != self.size(last)
            runs: list[Sequence[int]] = [list(run) for _, run in groupby(indices, self.size)] if is_mixed else [indices]
            for run in runs:
                if word := self.word(text, run[0], run[-1], words[-1] if words else None):
                    words.append(word)
        return words

    def size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self.handle, index, self.matrix)
        return round(abs(raw.FPDFText_GetFontSize(self.handle, index)) * math.hypot(self.matrix.c, self.matrix.d), 1)

    def word(self, text: str, first: int, last: int, before: _Word | None) -> _Word | None:
        size = self.size(first)
        if not size or (abs(self.matrix.b) > abs(self.matrix.a) / 2 and not self.turned):
            return None  # A watermark, or a stamp along the edge.
        raw.FPDFText_GetLooseCharBox(self.handle, first, self.box)
        left, right, base = self.box.left, self.box.right, self.matrix.f
        if self.turned and abs(self.matrix.b) > abs(self.matrix.a):
            up = math.copysign(1, self.matrix.b)
            left, right, base = (
                up * self.box.bottom,
                up * self.box.bottom + size * (last - first + 1),
                -up * self.matrix.e,
            )
        else:
            raw.FPDFText_GetLooseCharBox(self.handle, last, self.box)
            right = self.box.right
        self.name.value = b""
        raw.FPDFText_GetFontInfo(self.handle, first, self.name, len(self.name), None)
        gap = text[first - 1 : first]
        spaced = gap == " " or (gap.isspace() and before is not None and left - before.right > 0.2 * size)
        letters = re.sub("[\ufffe\x02]", "-", text[first : last + 1])
        if not letters.isascii():
            letters = letters.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            letters = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), letters)
        return _Word(letters, left, right, base, size, self.name.value.decode("latin-1"), spaced)
