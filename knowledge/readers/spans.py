"""The one path from blocks to spans."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from knowledge.readers.blocks import MARK, TERM_END, TERM_START, Block, plain, visible
from knowledge.readers.noise import tidy
from knowledge.readers.outline import Section
from knowledge.sentences import sentence_bounds
from signatures.sources import Span

MAX_SENTENCE = 1_000
MAX_CODE = 6_000
_MAX_TERM_WORDS = 5
_LABEL = re.compile(
    r"(?i)(?:note|tip|warning|important|attention|pro tip|caution|example|not|no|never|always|only|all|must|step \d+)"
)


@dataclass
class _Paragraph:
    """A block's words, and the offsets at which its marks stood."""

    text: str = ""
    places: list[tuple[int, int]] = field(default_factory=list)
    terms: list[tuple[int, int]] = field(default_factory=list)


def to_spans(sections: list[Section], source: str, unit: str) -> list[Span]:
    """`unit` is what the format counts: line, page or slide."""
    spans: list[Span] = []
    number = 0
    for section in sections:
        for block in section.blocks:
            number += not block.joined
            for text, place, terms in _pieces(block):
                spans.append(
                    Span(
                        source=source,
                        text=text,
                        kind="text" if block.kind == "heading" else block.kind,
                        use=block.use,
                        headings=section.headings,
                        place=f"{unit} {place}" if unit and place else "",
                        order=len(spans),
                        block=number,
                        item=block.item,
                        numbered=block.numbered,
                        terms=terms,
                        language=block.language,
                    )
                )
    return spans


def _pieces(block: Block) -> Iterator[tuple[str, int, tuple[str, ...]]]:
    if block.kind == "code":
        for start, end in _bounded(block.text, 0, len(block.text), MAX_CODE):
            yield block.text[start:end], block.place, ()
        return
    paragraph = _unmark(block)
    text = paragraph.text
    if _is_label(block, paragraph):
        return
    bounds = sentence_bounds(text) if block.kind == "text" else [(0, len(text))]
    for first, last in bounds:
        for start, end in _bounded(text, first, last, MAX_SENTENCE):
            sentence = text[start:end] if block.kind == "formula" else tidy(text[start:end])
            is_stub = start > 0 and sentence.isalpha()  # All that a cut page left of a sentence.
            if sentence and not is_stub:
                place = paragraph.places[bisect_right(paragraph.places, start, key=lambda mark: mark[0]) - 1][1]
                marked = paragraph.terms[bisect_left(paragraph.terms, (start,)) : bisect_left(paragraph.terms, (end,))]
                names = (text[low:high].strip(" :,.—–`") for low, high in marked)
                yield sentence, place, tuple(dict.fromkeys(name for name in names if _is_term(name, sentence)))


def _unmark(block: Block) -> _Paragraph:
    marked = visible(block.text)
    paragraph = _Paragraph(places=[(0, block.place)])
    pieces: list[str] = []
    length = position = opened = 0
    for mark in [*MARK.finditer(marked), None]:
        piece = re.sub(r"\s+", " ", marked[position : mark.start() if mark else None])
        if not pieces or pieces[-1].endswith(" "):
            piece = piece.lstrip()
        if piece:
            pieces.append(piece)
            length += len(piece)
        if mark is None:
            break
        position = mark.end()
        if mark[0] == TERM_START:
            opened = length
        elif mark[0] == TERM_END:
            paragraph.terms.append((opened, length))
        else:
            paragraph.places.append((length, int(mark[1])))
    paragraph.text = "".join(pieces).rstrip()
    return paragraph


def _is_label(block: Block, paragraph: _Paragraph) -> bool:
    """A few bold words on a line of their own, such as Solution, state nothing."""
    text = paragraph.text
    is_bold = any(start == 0 and end >= len(text) - 1 for start, end in paragraph.terms)
    return is_bold and not block.item and len(text.split()) <= 3 and not re.search(r"[\d=.!]", text)


def _is_term(name: str, sentence: str) -> bool:
    is_short = 1 < len(name) <= 60 and len(name.split()) <= _MAX_TERM_WORDS
    return is_short and name in sentence and not _LABEL.fullmatch(name) and bool(re.search(r"[^\W\d]", plain(name)))


def _bounded(text: str, start: int, end: int, limit: int) -> Iterator[tuple[int, int]]:
    """Cut what is too long at the best break in reach."""
    while end - start > limit:
        breaks = ((text.rfind(gap, start + limit // 2, start + limit), gap) for gap in ("\n", "; ", ", ", " "))
        cut = next((found + len(gap) for found, gap in breaks if found >= 0), start + limit)
        yield start, cut
        start = cut
    yield start, end
