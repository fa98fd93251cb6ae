"""What every reader produces: headings, paragraphs, code, formulas and table rows in reading order."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from signatures.sources import SpanKind, SpanUse

# Marks travel inside a block's text, so they survive every join. The place mark is punctuation,
# which keeps Markdown's emphasis rules working beside it.
PLACE = "\u2e3e"
TERM_START, TERM_END = "\ufdd0", "\ufdd1"
MARK = re.compile(f"{PLACE}(\\d{{1,9}}){PLACE}|[{TERM_START}{TERM_END}]")
CAPTION = re.compile(r"(?:Fig(?:ure|\.)|Table) ?\d+(?:[.-]\d+)*(?:[.:]| [-–—]|(?= [A-Z])) ")
ITEM = re.compile(r"(?:[•◦▪■●○‣·\uf0a7\uf0b7]\s*|[-–*]\s+|(?P<number>\d{1,2})[.)]\s+|\(?(?P<letter>[a-eA-E])[.)]\s+)")
MONOSPACED = re.compile(r"courier|consol|mono(?!type)|menlo|monaco|cmtt|typewriter", re.IGNORECASE)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\ufeff]")


class Unreadable(Exception):
    """Why a file cannot be used, worded to follow its name."""


@dataclass(slots=True)
class Block:
    text: str
    kind: SpanKind | Literal["heading"] = "text"
    use: SpanUse = "body"
    place: int = 0
    """The line, page or slide on which the block starts; 0 where the format has none."""
    level: int = 0
    """A heading's depth. One without text only closes the headings at its depth and below."""
    item: int = 0
    numbered: bool = False
    lettered: bool = False
    """Marked a, b, c, as an exercise's options are."""
    language: str = ""
    joined: bool = False
    """Continues the previous block, as the later rows of a table do."""


def at(place: int) -> str:
    """The mark that says: what follows stands on this line or page."""
    return f"{PLACE}{place}{PLACE}"


def term(text: str) -> str:
    return f"{TERM_START}{text}{TERM_END}"


def visible(text: str) -> str:
    """Text without control characters, with accents in their composed form."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", _COLOUR_CODE.sub("", text)))


def plain(text: str) -> str:
    return " ".join(MARK.sub("", visible(text)).split())


def looks_like_title(words: str) -> bool:
    is_short = len(words.split()) <= 16 and not words.endswith((".", ",", ";")) and "=" not in words
    return is_short and bool(re.search(r"[^\W\d]{3}", words)) and not words[0].islower()


def typed_item(block: Block) -> Block:
    """Make a list item of a paragraph that starts with a typed bullet, number or letter."""
    if marker := ITEM.match(plain(block.text)):
        block.text = block.text.replace(marker[0].strip(), "", 1)
        block.lettered = bool(marker["letter"])
        block.numbered = bool(marker["number"]) or block.lettered
        block.item = "abcde".index(marker["letter"].lower()) + 1 if block.lettered else int(marker["number"] or 1)
    return block


def table_rows(header: list[str], rows: list[tuple[int, list[str]]], use: SpanUse = "body") -> list[Block]:
    """Each (place, cells) row as a line that names its columns: 'Movie ticket: 1970: $1.55; 2014: $8.17'."""
    names = [plain(name).rstrip(":") for name in header]
    # In "Command (Windows) | Command (Linux)" the first column is a value like the others.
    labelled = not names or not any(name and name.split()[0] == names[0].split(" ")[0] for name in names[1:])
    blocks: list[Block] = []
    for place, row in rows:
        cells = ["" if (words := plain(cell)) in ("-", "–", "—") else words for cell in row]
        filled = list(filter(None, cells))
        if len(filled) < 2 or (len(set(filled)) == 1 and " " in filled[0]):  # A note across the table.
            text = "".join(filled[:1])
        else:
            columns = zip(names + [""] * len(cells), cells, strict=False)
            first, *rest = (f"{name}: {cell}" if name and cell and name != cell else cell for name, cell in columns)
            values = "; ".join(filter(None, rest))
            # A name can lead its row, but a bare number means nothing without its column.
            if cells[0] and (first == cells[0] or (labelled and re.search(r"[^\W\d]{2}", cells[0]))):
                text = f"{cells[0].rstrip(':')}: {values}"
            else:
                text = f"{first}; {values}" if first else values
        if text:
            blocks.append(Block(text, "table", use, place, joined=bool(blocks)))
    return blocks
