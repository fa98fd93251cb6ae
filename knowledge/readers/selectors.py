"""Narrowing a source: file.pdf#pages=3-9, deck.pptx#slides=2-4, book.md#chapter=Title."""

import os
import re
from dataclasses import dataclass

from knowledge.readers.blocks import Unreadable
from knowledge.readers.outline import Section
from knowledge.readers.roles import bare_title

_SELECTOR = re.compile(r"#(page|slide|chapter)s?=(.*)$", re.IGNORECASE | re.DOTALL)
_LISTED_HEADINGS = 30


@dataclass(frozen=True)
class Selector:
    unit: str = ""
    """page, slide or chapter; empty for the whole document."""
    value: str = ""

    def numbers(self, count: int, unit: str) -> list[int]:
        """The chosen pages or slides, from 1, of a document that has `count` of them."""
        if self.unit != unit:
            return list(range(1, count + 1))
        chosen: set[int] = set()
        for part in self.value.split(","):
            match = re.fullmatch(r"(\d{1,9})(?:([-–])(\d{0,9}))?", part.replace(" ", ""))
            if not match:
                raise Unreadable(f"cannot be narrowed to “{self.value}”. Write #{unit}s=3-9 or #{unit}s=1,4-6.")
            first = int(match[1])
            last = int(match[3] or count) if match[2] else first
            if not 1 <= first <= min(last, count):
                raise Unreadable(f"has no {unit}s {part.strip()}. It has {unit}s 1-{count}.")
            chosen.update(range(first, min(last, count) + 1))
        return sorted(chosen)

    def chapter(self, sections: list[Section]) -> list[Section]:
        """The sections under the heading that matches best: whole, then without its number, then in part."""
        if self.unit != "chapter":
            return sections
        wanted = " ".join(self.value.split())
        titles = list(dict.fromkeys(title for section in sections for title in section.headings))
        part = re.compile(rf"(?<![\w.]){re.escape(_fold(wanted))}(?!\w|\.\d)")
        found = wanted and (
            {title for title in titles if _fold(title) == _fold(wanted)}
            or {title for title in titles if bare_title(_fold(title)) == _fold(wanted)}
            or {title for title in titles if part.search(_fold(title))}
        )
        if not found:
            listed = "; ".join(titles[:_LISTED_HEADINGS]) + ("; …" if len(titles) > _LISTED_HEADINGS else "")
            there = f"Its headings are: {listed}" if titles else "It has no headings."
            raise Unreadable(f"has no chapter “{wanted}”. {there}")
        return [section for section in sections if not found.isdisjoint(section.headings)]


def split_selector(spec: str) -> tuple[str, Selector]:
    """The path or URL, and what narrows it. A file that really has such a name is taken whole."""
    match = _SELECTOR.search(spec)
    if not match or os.path.exists(spec):
        return spec, Selector()
    return spec[: match.start()], Selector(match[1].lower(), match[2].strip().strip("\"'"))


def _fold(title: str) -> str:
    return title.casefold().replace("’", "'").replace("`", "")
