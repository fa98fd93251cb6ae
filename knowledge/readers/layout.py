"""Recover paragraphs, headings, lists, code and tables from the lines of printed pages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from knowledge.readers.blocks import CAPTION, ITEM, Block, at, looks_like_title, plain, table_rows, typed_item

_MARGIN = 0.085
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?(?:\d{1,4}(?:[-–]\d+)?|[ivx]{1,6})(?: (?:of|/) \d+)?\W*")
_FINISHED = re.compile(r"[.!?:][\"”’)]*$")
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]+)[-\xad‐]\n([^\s\w]\d+[^\s\w])?([^\W\d_]+)")


class Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    base: float
    """The height of the baseline above the foot of the page."""
    size: float
    margin: float
    """The distance to the nearer of the top and bottom edges, as a share of the page."""
    font: str
    """Empty where the line mixes fonts."""
    bold: bool
    typed: bool
    cells: tuple["Line", ...] = ()
    """The line's parts, where wide gaps divide it."""


def to_blocks(pages: list[list[Line]], chosen: set[int]) -> list[Block]:
    styles: Counter[tuple[float, bool]] = Counter()
    for line in (line for page in pages for line in page):
        styles[line.size, line.typed] += len(line.text)
    if not styles:
        return []
    size, typewritten = styles.most_common(1)[0][0]
    lines = [
        line._replace(typed=False) if typewritten else line
        for page in _without_furniture(pages, size)
        for line in _untangled(page)
        if line.page in chosen and re.search(r"[^\s.]", line.text)
    ]
    fonts = Counter(
        line.font for page in pages for line in page if line.font and not line.typed and len(line.text) > 40
    )
    font = max(fonts, key=fonts.__getitem__, default="")
    blocks = _blocks(list(_paragraphs(lines, size)), size, font)
    words = {word for line in lines for word in re.findall(r"[\w-]+", line.text.lower())}
    for block in blocks:
        if block.kind != "code":
            block.text = _BROKEN_WORD.sub(lambda match: _mend(match, words), re.sub(r"(?<=\w[—–])\n", "", block.text))
    return blocks


def _without_furniture(pages: list[list[Line]], size: float) -> list[list[Line]]:
    """Drop page numbers, and lines at the edge that recur with only their numbers changed."""

    def key(line: Line) -> str:
        return re.sub(r"[\d\s]+", "", plain(line.text))

    edges = [[line for line in _edge_lines(page) if line.size < 1.2 * size] for page in pages]
    counts = Counter(text for lines in edges for text in {key(line) for line in lines})
    kept = []
    for page, lines in zip(pages, edges, strict=True):
        recurring = [line for line in lines if counts[key(line)] >= (2 if line.margin < _MARGIN else 3)]
        dropped = {*recurring, *(line for line in lines if _PAGE_NUMBER.fullmatch(plain(line.text)))}
        kept.append([line for line in page if line not in dropped])
    return kept


def _edge_lines(page: list[Line]) -> list[Line]:
    """The lines in the margins, and a first or last line that stands apart."""
    ordered = sorted(page, key=lambda line: line.base)
    ends = [(ordered[0], ordered[1]), (ordered[-1], ordered[-2])] if len(page) > 1 else []
    apart = [end for end, inner in ends if abs(end.base - inner.base) > 2.2 * end.size and end.margin < 0.2]
    return [line for line in page if line.margin < _MARGIN] + [
        line for line in apart if not plain(line.text).endswith(".")
    ]


def _untangled(page: list[Line]) -> Iterator[Line]:
    """Most files store one column after the other. Those that run across the page are read down it."""
    divided = [line for line in page if len(line.cells) == 2 and all(c.text.count(" ") >= 3 for c in line.cells)]
    flowing = sum(plain(cell.text)[:1].islower() for line in divided for cell in line.cells)
    if len(divided) < 3 or flowing < 0.6 * len(divided):
        yield from page
        return
    gutter = sorted(line.cells[1].left for line in divided)[len(divided) // 2] - 1
    waiting: list[Line] = []
    for line in page:
        for part in line.cells or (line,):
            if part.left >= gutter:
                waiting.append(part)
                continue
            if part.right > gutter:  # It spans both columns.
                yield from waiting
                waiting = []
            yield part
    yield from waiting


def _paragraphs(lines: list[Line], size: float) -> Iterator[list[Line]]:
    steps = Counter(round(a.base - b.base) for a, b in pairwise(lines) if _runs_on(a, b))
    leading = next((step / size for step, _ in steps.most_common() if 0.8 * size < step < 2.6 * size), 1.25)
    paragraph: list[Line] = []
    for line in lines:
        if paragraph and _breaks(paragraph, line, max(leading, 1.15)):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _runs_on(above: Line, line: Line) -> bool:
    return plain(line.text)[:1].islower() and not _FINISHED.search(plain(above.text))


def _breaks(paragraph: list[Line], line: Line, leading: float) -> bool:
    above, text = paragraph[-1], plain(line.text)
    step = (above.base - line.base) / line.size
    # Inline code is often set a little smaller, and can fill most of a line.
    is_resized = abs(line.size - above.size) > (0.6 if line.font and above.font else 0.15 * line.size)
    if line.page != above.page or step <= 0 or is_resized or line.typed != above.typed:
        return True
    if line.typed or (line.cells and len(line.cells) == len(above.cells)):
        return step > 2.6 * leading
    if step > 1.3 * leading:
        return True
    if _runs_on(above, line) and not ITEM.match(text):
        return False
    if line.bold != above.bold or ITEM.match(text) or bool(line.cells) != bool(above.cells):
        return True
    is_indented = line.left > above.left + 0.8 * line.size and not ITEM.match(plain(above.text))
    # The next word would have fitted, so the line was ended on purpose.
    width = max(line.right, *(earlier.right for earlier in paragraph[-3:]))
    is_short = width - above.right > (len(text.split(" ")[0]) + 3) * 0.6 * line.size
    is_finished = bool(_FINISHED.search(plain(above.text)))
    return (is_finished and (is_short or is_indented)) or (
        is_short and above.right - above.left < (width - above.left) * 0.6
    )


def _blocks(paragraphs: list[list[Line]], size: float, font: str) -> list[Block]:
    blocks: list[Block] = []
    unfinished: Block | None = None
    for lines in paragraphs:
        first = lines[0]
        text = "\n".join(line.text for line in lines)
        words = plain(text)
        is_small = first.size < 0.92 * size
        if first.typed:
            blocks.append(Block(_code(lines), "code", place=first.page))
        elif len(lines) > 1 and all(line.cells for line in lines):
            header, *rows = [[cell.text for cell in line.cells] for line in lines]
            blocks += table_rows(header, [(first.page, row) for row in rows])
        elif CAPTION.match(words):
            blocks.append(Block(text, place=first.page))
        elif is_small and (re.match(r"[\d*†]+ ?[A-Z]", words) or (len(words) < 60 and not words.endswith("."))):
            continue  # A footnote, or a label inside a figure.
        elif unfinished and words[:1].islower() and not is_small and not ITEM.match(words):
            # The sentence goes on after a column, a page or a figure.
            unfinished.text += f"\n{at(first.page)}{text}"
            unfinished = None if _FINISHED.search(words) else unfinished
        elif _is_heading(lines, words, size, font):
            # Larger type ranks higher; at one size, 2.1 ranks below 2.
            depth = words.split(" ")[0].strip(".").count(".")
            blocks.append(Block(text, "heading", place=first.page, level=depth - 10 * round(first.size)))
            unfinished = None
        else:
            is_formula = len(lines) == 1 and "=" in words and not re.search(r"[a-z]{4} [a-z]+ [a-z]", words)
            blocks.append(typed_item(Block(text, "formula" if is_formula else "text", place=first.page)))
            if not is_small:
                unfinished = None if _FINISHED.search(words) or is_formula else blocks[-1]
    for _, run in groupby(blocks, lambda block: bool(block.item) and not block.numbered):
        for position, block in enumerate(run, 1):
            block.item = position if block.item and not block.numbered else block.item
    return blocks


def _is_heading(lines: list[Line], words: str, size: float, font: str) -> bool:
    stands_out = lines[0].size > 1.1 * size or all(line.bold for line in lines) or words.isupper()
    is_set_apart = len(lines) == 1 and font and lines[0].font not in ("", font) and not ITEM.match(words)
    return (
        bool(stands_out or (is_set_apart and not words.endswith(":"))) and len(lines) <= 3 and looks_like_title(words)
    )


def _code(lines: list[Line]) -> str:
    left = min(line.left for line in lines)
    return "\n".join(" " * round((line.left - left) / (0.6 * line.size)) + plain(line.text) for line in lines)


def _mend(match: re.Match[str], words: set[str]) -> str:
    """Close up a word that was split over two lines, unless the hyphen belongs to it."""
    from wordfreq import zipf_frequency

    start, mark, end = match[1], match[2] or "", match[3]
    whole = (start + end).lower()
    if f"{start}-{end}".lower() in words or end[0].isupper() != start[-1].isupper():
        keeps = True
    elif whole in words or zipf_frequency(whole, "en") > 2:
        keeps = False
    else:
        keeps = min(zipf_frequency(start, "en"), zipf_frequency(end, "en")) > 3
    return f"{start}{'-' * keeps}{end}{mark}"
