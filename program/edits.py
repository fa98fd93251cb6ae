"""Reads a person's edit of a lesson back into statements, for its page, quiz and proof."""

import re
from itertools import groupby

from program.checks.text import Sentence, parse_lesson, squash
from program.markdown import ISSUES_MARK, cite_key, number_cites, render
from signatures.lesson import Layout, Lesson, Section, Statement
from signatures.sources import digest

_TITLE = re.compile(r"\A(?:\s*# .*\n)?")
_BOX = re.compile(rf"\n*> {re.escape(ISSUES_MARK)}\n(?:>.*\n)*")


def with_issues(markdown: str, issues: list[str]) -> str:
    """The same text under a new known-issues box, or under none."""
    title, body = _TITLE.findall(markdown)[0], _TITLE.sub("", markdown)
    if old := _BOX.match(body):
        body = body[old.end() :]
    box = render(Lesson(title="", sections=[], known_issues=issues)).partition("\n")[2]
    return title + box + ("\n" if box and not body.startswith("\n") else "") + body


def read_edit(markdown: str, before: Lesson) -> Lesson:
    """A statement whose words are unchanged stays itself. Any other sentence is new, with the citations it shows."""
    text = parse_lesson(markdown)
    roles = {squash(section.heading): section.role for section in before.sections}
    unused = list(before.statements)
    sections = []
    for (_, heading), group in groupby(text.sentences, lambda sentence: (sentence.section, sentence.heading)):
        sentences, statements, block = list(group), [], None
        while sentences:
            first = sentences[0]
            statement, length = _unchanged(sentences, unused) or (_new(first, before), 1)
            statements.append(statement.model_copy(update={"layout": _layout(first, block), "proved": False}))
            block, sentences = first.block, sentences[length:]
        sections.append(Section(role=roles.get(squash(heading), "concept"), heading=heading, statements=statements))
    return Lesson(title=text.title or before.title, sections=sections)


def _unchanged(sentences: list[Sentence], unused: list[Statement]) -> tuple[Statement, int] | None:
    """The old statement that the next sentences spell out, and how many of them it takes."""
    words: list[str] = []
    for length, sentence in enumerate(sentences, 1):
        words += sentence.text.split()
        for statement in unused:
            if statement.text.split() == words:
                unused.remove(statement)
                return statement, length
        if sentence.block != sentences[0].block:
            break
    return None


def _new(sentence: Sentence, before: Lesson) -> Statement:
    numbers = number_cites(before)
    cites = {c.span: c for s in before.statements for c in s.cites if numbers[cite_key(c)] in sentence.marks}
    statement = Statement(
        id=f"edit-{digest(f'{sentence.line} {sentence.text}')[:8]}",
        kind="fact" if cites else "link",
        text=sentence.text,
        cites=list(cites.values()),
    )
    terms = {squash(old.term): old.term for old in before.statements if old.term}
    marked = (squash(term) for bold in sentence.terms for term in (bold, bold.removesuffix("s")))
    statement.term = next((terms[term] for term in marked if term in terms), "")
    if sentence.kind == "code":
        statement.kind = "code"
        statement.language = next((old.language for old in before.statements if old.cites == statement.cites), "")
    elif sentence.background:
        statement.kind = "background"
    elif statement.term and cites:
        statement.kind = "definition"
    return statement


def _layout(sentence: Sentence, block_before: int | None) -> Layout:
    if sentence.block == block_before:
        return "inline"
    if sentence.item:
        return "step" if sentence.numbered else "bullet"
    return "paragraph"
