"""Arranges a lesson for its readers. The page, the web app and every export start from here."""

import re
from dataclasses import dataclass, field
from itertools import groupby

from markupsafe import Markup

from delivery.pages.text import pieces, styled, term_pattern
from program.markdown import blocks, cite_key, number_cites
from signatures.lesson import Lesson, Section, Statement

_ORDER_WORD = re.compile(r"^(?:(?:first|second|third|next|after that|finally|lastly),|then,?)\s+", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;:.] | (?=(?:which|because|so that|while|by|using|and then) )")
_WHOLE_WORDS, _LABEL_WORDS = 16, 12


@dataclass
class Line:
    """A statement on the page."""

    statement: Statement
    anchor: str
    html: Markup
    marks: list[int]


@dataclass
class Block:
    """A paragraph, list item or code block, and the definitions that its terms open."""

    lines: list[Line] = field(default_factory=list)
    terms: list[tuple[str, Statement]] = field(default_factory=list)


@dataclass
class Group:
    """Neighbouring blocks of one layout: `code`, `step`, `bullet` or `paragraph`."""

    layout: str
    start: int
    blocks: list[Block]


@dataclass
class Part:
    section: Section
    groups: list[Group]
    diagram: list[str]


class View:
    def __init__(self, lesson: Lesson, links: bool = True) -> None:
        """With `links`, a term's first use in each section leads to its definition."""
        self.lesson = lesson
        self.numbers = number_cites(lesson)
        defined: dict[str, Statement] = {}
        for statement in lesson.statements:
            if statement.term and statement.kind != "code":
                defined.setdefault(statement.term.casefold(), statement)
        self.glossary = [defined[term] for term in sorted(defined)]
        self._linked = self.glossary if links else []
        self._count = 0
        self.parts = [self._part(section) for section in lesson.sections if section.statements]

    @property
    def credits(self) -> dict[str, list[tuple[int, str]]]:
        """Each source with its numbered places."""
        credits: dict[str, list[tuple[int, str]]] = {}
        for (source, heading, place), number in self.numbers.items():
            credits.setdefault(source, []).append((number, ", ".join(filter(None, (heading, place)))))
        return credits

    def _part(self, section: Section) -> Part:
        unseen = [entry for entry in self._linked if entry not in section.statements]
        groups: list[Group] = []
        steps: list[str] = []
        for layout, run in groupby(blocks(section), _layout):
            found = list(run)
            groups.append(Group(layout, len(steps) + 1, [self._block(block, unseen) for block in found]))
            steps += [_label(block[0].text) for block in found if layout == "step"]
        return Part(section, groups, steps if section.role == "how" and len(steps) > 1 else [])

    def _block(self, statements: list[Statement], unseen: list[Statement]) -> Block:
        block = Block()
        for statement in statements:
            self._count += 1
            html = Markup() if statement.kind == "code" else self._sentence(statement, unseen, block)
            marks = sorted({self.numbers[cite_key(cite)] for cite in statement.cites})
            block.lines.append(Line(statement, f"s{self._count}", html, marks))
        return block

    def _sentence(self, statement: Statement, unseen: list[Statement], block: Block) -> Markup:
        """Marks the statement's own term, and links each term of `unseen` that it uses, which is then seen."""
        own = [statement] if statement.term else []
        html = Markup()
        for style, text in pieces(statement.text):
            while uses := _uses(own + unseen, text, whole=bool(style)):
                found, entry = min(uses, key=lambda use: (use[0].start(), -use[0].end()))
                word = styled(style, found[0])
                if entry is statement:
                    own, word = [], Markup("<dfn>{}</dfn>").format(word)
                else:
                    unseen.remove(entry)
                    anchor = f"t{self._count}-{len(block.terms)}"
                    block.terms.append((anchor, entry))
                    word = Markup('<a class="term" href="#{}" data-note>{}</a>').format(anchor, word)
                html, text = html + text[: found.start()] + word, text[found.end() :]
            html += styled(style, text) if text else ""
        return html


def _uses(entries: list[Statement], text: str, whole: bool) -> list[tuple[re.Match[str], Statement]]:
    """Where each entry's term first occurs. Inline code is a term only as a `whole`."""
    patterns = ((term_pattern(entry.term), entry) for entry in entries)
    return [(found, entry) for term, entry in patterns if (found := (term.fullmatch if whole else term.search)(text))]


def _layout(block: list[Statement]) -> str:
    first = block[0]
    return "code" if first.kind == "code" else first.layout if first.layout in ("step", "bullet") else "paragraph"


def _label(step: str) -> str:
    """The opening words of a step. An ellipsis shows where some were left out, so a label makes no new claim."""
    text = _ORDER_WORD.sub("", step).rstrip(".:")
    words = text.split()
    if len(words) > _WHOLE_WORDS:
        opening = " ".join(words[:_LABEL_WORDS])
        cut = next((m.start() for m in _CLAUSE_END.finditer(opening) if opening.count(" ", 0, m.start()) >= 3), None)
        text = opening[:cut] + "`" * (opening[:cut].count("`") % 2) + " …"
    return text[:1].upper() + text[1:] if words and words[0].islower() else text
