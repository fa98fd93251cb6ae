"""Reads a lesson, ours or anybody's, as the sentences that a learner sees.

Nothing here depends on what a heading says, on line wrapping or on line endings.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from knowledge.sentences import split_sentences
from program.markdown import BACKGROUND_MARK, ISSUES_MARK
from signatures.checks import NAMES

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("text_join")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:)(?:.*\n)*?---[ \t]*\n")
_HIDDEN_HTML = re.compile(r"<!--.*?-->|<(script|style)\b.*?</\1>|</?[a-zA-Z][^<>]*>", re.DOTALL)
_BULLET = re.compile(r"^([ \t]*)[•◦▪‣●][ \t]*", re.MULTILINE)
_MARKS = re.compile(r"(?<![\w\]])\s*(?:\[\^?\d{1,4}\])+|\s+(?:\[\^?\d{1,4}\])+")
_PLACE = r"\[\d+\](?: \w+ [\d–-]+)?"
_OUR_SOURCE = re.compile(rf"(?P<source>.+?)(?:, “(?P<heading>.*)”)?: (?P<places>{_PLACE}(?:; {_PLACE})*)")
_SOURCE_NAME = re.compile(r"\S+|.*\.\w{1,8}(?:#.*)?|.*\(.*\)")
_ISSUE = re.compile("|".join([*NAMES, *NAMES.values()]))
_MAX_HEADING_WORDS = 10


@dataclass(frozen=True)
class Sentence:
    """One sentence, code block or table row."""

    text: str
    """Plain text without citation marks. Only inline code keeps its backticks."""
    line: int
    kind: Literal["text", "code", "table"] = "text"
    section: int = 0
    """How many headings come before it."""
    heading: str = ""
    block: int = 0
    """Sentences of one paragraph or list item share this number."""
    item: int = 0
    """Position in a list, from 1; 0 outside lists."""
    numbered: bool = False
    marks: tuple[int, ...] = ()
    """The [n] citation marks that follow it."""
    background: bool = False
    terms: tuple[str, ...] = ()
    """Words set in bold or italics."""


@dataclass(frozen=True)
class Reference:
    """One numbered place in the list of sources."""

    source: str
    heading: str
    place: str
    line: int


@dataclass
class LessonText:
    title: str = ""
    sentences: list[Sentence] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    """Those below the title that have text of their own."""
    sources: dict[int, Reference] = field(default_factory=dict)
    images: list[str] = field(default_factory=list)
    """The alternative text of each picture."""
    issues: list[str] = field(default_factory=list)
    """The lines of the known-issues box."""

    @property
    def prose(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.kind == "text"]

    @property
    def plain(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def locate(self, quote: str) -> Sentence | None:
        """The sentence in which `quote` begins, or None if the lesson does not hold those words."""
        wanted = squash(_MARKS.sub("", quote))
        parts = [squash(sentence.text) for sentence in self.sentences]
        at = f" {''.join(parts)}".find(f" {wanted}") if wanted else -1
        for sentence, part in zip(self.sentences, parts, strict=True):
            if 0 <= at < len(part):
                return sentence
            at -= len(part)
        return None


def squash(text: str) -> str:
    """The words alone, each followed by a space, for comparing text across markup and wrapping."""
    return "".join(f"{word} " for word in re.findall(r"[^\W_]+", text.casefold()))


@dataclass
class _Run:
    """The text of one paragraph, and what was noted at offsets in it."""

    line: int
    text: str = ""
    breaks: list[int] = field(default_factory=list)
    marks: list[tuple[int, int]] = field(default_factory=list)
    background: list[int] = field(default_factory=list)
    terms: list[tuple[int, str]] = field(default_factory=list)
    images: list[str] = field(default_factory=list)

    def add(self, text: str) -> None:
        text = re.sub(r"\s+", " ", text)
        self.text += text.lstrip() if not self.text or self.text.endswith(" ") else text

    def read(self, node: SyntaxTreeNode, marks: bool = True) -> "_Run":
        start = len(self.text)
        if node.type in ("softbreak", "hardbreak"):
            self.add(" ")
            self.breaks.append(len(self.text))
        elif node.type == "code_inline":
            self.add(f"`{node.content}`")
        elif node.type == "image":
            self.images.append(node.content)
        elif node.type == "text" and marks:
            end = 0
            for found in _MARKS.finditer(node.content):
                self.add(node.content[end : found.start()])
                self.marks += [(len(self.text.rstrip()), int(n)) for n in re.findall(r"\d+", found[0])]
                end = found.end()
            self.add(node.content[end:])
        elif node.type in ("text", "text_special"):
            self.add(node.content)
        else:
            for child in node.children:
                self.read(child, marks)
        if node.type in ("strong", "em"):
            words = self.text[start:].strip()
            if f"*{words}*" == BACKGROUND_MARK:
                self.text = self.text[:start]
                self.background.append(len(self.text.rstrip()))
            else:
                self.terms.append((start, words.rstrip(":.")))
        return self

    def sentences(self, like: Sentence) -> Iterator[Sentence]:
        end = 0
        # A mark after a full stop ends a sentence, even where "V." could be an initial.
        noted = {*(at for at, _ in self.marks), *self.background}
        stops = [0, *sorted(at for at in noted if self.text[:at].endswith((".", "!", "?"))), len(self.text)]
        texts = [text for a, b in pairwise(stops) for text in split_sentences(self.text[a:b])]
        for text in texts if like.kind == "text" else [self.text.strip()]:
            start = max(self.text.find(text, end), end)
            end = start + len(text)
            yield replace(
                like,
                text=text,
                line=self.line + sum(at <= start for at in self.breaks),
                marks=tuple(number for at, number in self.marks if start < at <= end),
                background=any(start < at <= end for at in self.background),
                terms=tuple(term for at, term in self.terms if start <= at < end),
            )


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1


def _words(node: SyntaxTreeNode) -> str:
    return _Run(0).read(node, marks=False).text.strip()


class _Reader:
    def __init__(self) -> None:
        self.lesson = LessonText()
        self.place = Sentence("", 0)

    def heading(self, text: str) -> None:
        if not self.lesson.title and not self.lesson.sentences:
            self.lesson.title = text
        else:
            self.place = replace(self.place, section=self.place.section + 1, heading=text)

    def next_block(self, item: int, numbered: bool) -> Sentence:
        self.place = replace(self.place, block=self.place.block + 1, item=item, numbered=numbered)
        return self.place

    def read(self, node: SyntaxTreeNode, item: int = 0, numbered: bool = False) -> None:
        sentences = self.lesson.sentences
        if node.type == "heading":
            self.heading(_words(node))
        elif node.type in ("fence", "code_block"):
            code = node.content.rstrip("\n")
            sentences.append(replace(self.next_block(item, numbered), text=code, line=_line(node), kind="code"))
        elif node.type == "tr":
            row = _Run(_line(node))
            for cell in node.children:
                row.add(" | " if row.text else "")
                row.read(cell)
            sentences += row.sentences(replace(self.next_block(item, numbered), kind="table"))
        elif node.type == "html_block":
            run = _Run(_line(node), images=re.findall(r"<img\b[^<>]*>", node.content))
            run.add(html.unescape(_HIDDEN_HTML.sub(" ", node.content)))
            self.paragraph(run, item, numbered)
        elif node.type == "paragraph":
            self.paragraph(_Run(_line(node)).read(node), item, numbered)
        elif node.type in ("bullet_list", "ordered_list"):
            for number, child in enumerate(node.children, int(node.attrs.get("start", 1)) or 1):
                self.read(child, number, node.type == "ordered_list")
        elif not (node.type == "blockquote" and self.issues_box(node)):
            for child in node.children:
                self.read(child, item, numbered)

    def paragraph(self, run: _Run, item: int, numbered: bool) -> None:
        self.lesson.images += run.images
        sentences, text = self.lesson.sentences, run.text.strip()
        if not text:
            if run.marks and sentences:  # the marks under a code block
                sentences[-1] = replace(sentences[-1], marks=tuple(number for _, number in run.marks))
        else:
            sentences += run.sentences(self.next_block(item, numbered))

    def issues_box(self, node: SyntaxTreeNode) -> bool:
        """Only a box at the very top, each of whose lines reports on a check, is left out of the lesson."""
        if self.lesson.sentences or [child.type for child in node.children] != ["paragraph", "bullet_list"]:
            return False
        issues = [_words(item) for item in node.children[1].children]
        if f"**{_words(node.children[0])}**" != ISSUES_MARK or not all(map(_ISSUE.match, issues)):
            return False
        self.lesson.issues = issues
        return True

    def source_list(self, node: SyntaxTreeNode) -> None:
        """In a closing list, an entry that has the form of a citation is one; any other is lesson text."""
        for number, item in enumerate(node.children, 1):
            entry = _OUR_SOURCE.fullmatch(_words(item))
            if entry and _SOURCE_NAME.fullmatch(entry["source"]):
                for mark, place in re.findall(r"\[(\d+)\] ?([^;]*)", entry["places"]):
                    self.lesson.sources[int(mark)] = Reference(
                        entry["source"], entry["heading"] or "", place, _line(item)
                    )
            else:
                self.read(item, number)


def _is_bare_heading(text: str) -> bool:
    """Plain text has no heading marks: there, a heading is a few words on their own with no full stop."""
    return len(text.split()) <= _MAX_HEADING_WORDS and bool(re.fullmatch(r"[A-Z](?:[^.!?:;=`|\d]|: )*[a-zA-Z)?]", text))


@lru_cache(maxsize=16)
def parse_lesson(markdown: str) -> LessonText:
    """The result is shared between callers, so they must not change it."""
    markdown = re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff")).replace("\u200b", "").replace("\xad", "")
    markdown = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    nodes = SyntaxTreeNode(_PARSER.parse(_BULLET.sub(r"\1- ", markdown))).children
    reader, plain = _Reader(), all(node.type != "heading" for node in nodes)
    for node in nodes:
        text = _words(node)
        if node.type == "bullet_list" and re.search(r": \[\d+\]", text):
            reader.source_list(node)
        elif plain and node.type == "paragraph" and node is not nodes[-1] and _is_bare_heading(text):
            reader.heading(text)
        else:
            reader.read(node)
    lesson = reader.lesson
    lesson.headings = list({s.section: s.heading for s in lesson.sentences if s.section}.values())
    return lesson
