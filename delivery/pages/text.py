"""A statement's plain text as HTML. Whatever it holds stays text."""

import re
from collections.abc import Iterator
from typing import Literal

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from signatures.lesson import Statement

Style = Literal["", "code", "sup", "sub"]

_STYLED = re.compile(
    r"(?<!`)`(?P<code>[^`\n]+)`(?!`)"
    r"|(?<=[\w)])\^(?P<sup>[-−]?\d+(?:\.\d+)?|\([-−+\w./]+\)|[a-z]\b)"
    r"|(?<=\b[A-Z])_(?P<sub>\d+|[a-z]+)\b"
)


def pieces(text: str) -> Iterator[tuple[Style, str]]:
    """Split a sentence into plain words, inline code, powers and subscripts."""
    end = 0
    for found in _STYLED.finditer(text):
        style: Style = "code" if found["code"] else "sup" if found["sup"] else "sub"
        yield "", text[end : found.start()]
        yield style, found[style] if style == "code" else found[style].strip("()")
        end = found.end()
    yield "", text[end:]


def inline(text: str) -> Markup:
    return Markup().join(styled(style, part) for style, part in pieces(text))


def styled(style: Style, text: str) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(style, text) if style else escape(text)


def term_pattern(term: str) -> re.Pattern[str]:
    """The term or its plural. Capitals count in an abbreviation, so GET is not "get" and HTTP is not in "HTTPS"."""
    words = f"(?{'' if term.isupper() else 'i'}:{re.escape(term.strip('`'))})"
    return re.compile(rf"(?<![\w-]){words}(?:e?s)?(?![\w-])")


def code(statement: Statement) -> Markup:
    try:
        lexer = get_lexer_by_name(statement.language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return escape(statement.text)
    return Markup(highlight(statement.text, lexer, HtmlFormatter(nowrap=True)).removesuffix("\n"))
