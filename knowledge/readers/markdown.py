"""Markdown in its common dialects, and plain text. Every rewrite here keeps each word on its line."""

import re
from html import escape, unescape
from itertools import groupby, pairwise

from lxml.html.defs import tags as html_tags
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin

from knowledge.readers import formulas
from knowledge.readers.blocks import MARK, Block, at
from knowledge.readers.html import parse, read_tree

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w\"'#-]+.*[:=])(.*?)\n(?:\1|\.\.\.)[ \t]*$", re.M | re.S)
_DIALECT = re.compile(
    r"(?P<code>(?<!`)`++[^`\n]++`++|<pre\b(?s:(?!<pre\b).)*?</pre>)"
    r"|(?P<mathml><math\b(?s:(?!<math\b).){0,100000}?</math>)(?P<gap>[ \t]*\n[ \t]*\n)?"
    r"|\$\$(?P<display>[^$]{1,5000}?)\$\$|\\\[(?P<bracketed>\s[^\]]{1,5000}?\s)\\\]"
    # As in pandoc, a dollar sign before a digit closes nothing, so prices stay prices.
    r"|(?<![\\\w$])\$(?P<inline>[^\s$`/](?:[^$\n`]{0,300}[^\s$\\`(/:=\"“-])?)\$(?![\w{(])"
    r"|\\\((?P<round>[^\n]{0,200}?[\\^_=][^\n]{0,200}?)\\\)"
    r"|\{\{ ?(?P<macro>\w+)\((?P<arguments>[^{}\n]*)\) ?\}\}"
    r"|(?P<bold>\*\*|\*)(?P<term>[^*\n]{1,100})(?P=bold)\{:[^{}\n]*data-type=\"term\"[^{}\n]*\}"
    r"|(?P<drop>\{% ?(?P<paired>filename|comment) ?%\}(?s:.{0,5000}?)\{% ?end(?P=paired) ?%\}|\{%[^{}]*%\}"
    r"|^\{\{[^{}\n]*\}\}$|\{\{[<%][^{}]*\}\}|\{\{ ?\w+_inline ?\}\}|^\^$|(?<=\S)\* \* \*$"
    r"|^\[\^[^\]\n]+\]:.*(?:\n(?: {2,}|\t).*)*|\[\^[\w-]+\]|\[![A-Z]+\]|^\[(?:TOC|\[_TOC_\])\]$"
    r"|(?<=[)\]])\{(?:[.#]|\w+=)[^{}]*\}| \{[#.][\w .#-]+\}$)"
    r"|^(?P<quoted>\{: ?\.[\w-]+ ?\})$|(?P<attributes>\{:[^{}\n]*\} ?)"
    r"|(?<=\d)(?P<times>\*)(?=\d)",
    re.MULTILINE,
)
_NEW_BLOCK = re.compile(r"\s*(?:\n|\Z|</?(?:div|table)|[*+-] |[#>|]|\d+\. |!\[|\{:|```|\*\*[A-Z])|[A-Z][a-z]")
# A line mark inside a tag or a link would break it, so there it goes at the end.
_LINE_BREAK = re.compile(r"<[a-zA-Z!][^<>]*>|\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])?|\n")
_DIV_LINE = re.compile(r"(?:</?(?:div|section|details|aside|figure)\b[^<>]*>\s*)+")
_GRID_RULE = re.compile(r"\+(?:[-=:]+\+)+")
# kramdown accepts one run of dashes under a table's header, whatever its number of columns.
_SHORT_RULE = re.compile(r"^(\|.*\|)\n\|[-+]{3,}\|?$", re.MULTILINE)
_TAGS = html_tags | {"mark", "main", "details", "summary", "picture", "figure", "figcaption", "wbr"}


def read_markdown(text: str) -> list[Block]:
    title = []
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
        if named := re.search(r"^title ?[:=] *([\"']?)(\w.*|[^>|\n].*?)\1 *$", front[2], re.MULTILINE):
            title = [Block(unescape(named[2]), "heading")]
    lines = text.split("\n")
    code: set[int] = set()
    for token in _parser(html=True).disable(["inline", "lines"]).parse(text):
        if token.type in ("fence", "code_block") and token.map:
            code.update(range(*token.map))
    parts = []
    for is_code, numbers in groupby(range(len(lines)), code.__contains__):
        part = "\n".join(lines[number] if is_code else lines[number].rstrip() for number in numbers)
        parts.append(part if is_code else _DIALECT.sub(_rewrite, _SHORT_RULE.sub(_full_rule, part)))
    return title + _read("\n".join(parts), _parser(html=True))


def read_plain(text: str) -> list[Block]:
    """Plain text may have Markdown's lists and headings, but its indents, tags and stars are only text."""
    text = re.sub(r"^([ \t]*)[•◦▪‣·] ?", r"\1- ", text.replace("\f", ""), flags=re.MULTILINE)
    blocks = _read(re.sub(r"(?<=[\w)])\*(?=[\w(])", r"\\*", text), _parser(html=False).disable("code"))
    for block, following in pairwise(blocks):
        line = MARK.sub("", block.text)
        is_title = re.fullmatch(r"[A-Z\d][^\n=|]{1,60}[\w)]", line) and len(line.split()) <= 8
        if is_title and block.kind == "text" and not block.item and (following.item or len(following.text) > 40):
            block.kind, block.level = "heading", 2 if block is not blocks[0] else 1
    return blocks


def _read(text: str, parser: MarkdownIt) -> list[Block]:
    return read_tree(parse(f"<body>{parser.render(text)}"))


def _rewrite(match: re.Match[str]) -> str:
    """Turn one piece of a dialect into CommonMark with as many lines."""
    breaks = match[0].count("\n")
    if match["code"]:
        return match[0]
    if match["mathml"]:
        formula = _formula(formulas.from_mathml(parse(match["mathml"]).find(".//math")))
        # Converters leave a blank line after inline MathML, even in the middle of a sentence.
        gap = match["gap"] or ""
        if gap and not _NEW_BLOCK.match(match.string, match.end()):
            gap = "\n<wbr>\n"
        return formula + "\n<wbr>" * match["mathml"].count("\n") + gap
    if latex := match["display"] or match["bracketed"] or match["inline"] or match["round"]:
        return _formula(formulas.from_latex(latex)) + "\n<wbr>" * breaks
    if match["macro"]:
        # MDN's macros show their second argument, or else their first.
        shown = [words for words in re.findall(r"[\"']([^\"']*)[\"']", match["arguments"])[:2] if words]
        return shown[-1] if shown and not re.match("(?i)embed|previous|next|interactive", match["macro"]) else ""
    if match["term"]:
        return f"<dfn>{match['term']}</dfn>"
    if match["quoted"]:
        return match[0]
    return r"\*" if match["times"] else "\n" * breaks


def _full_rule(table: re.Match[str]) -> str:
    return f"{table[1]}\n{'|---' * (table[1].count('|') - 1)}|"


def _formula(text: str) -> str:
    inert = re.sub(r"[^\w ]|_", lambda sign: f"&#{ord(sign[0])};", text)
    return f'<span class="math">{inert}</span>'


def _parser(html: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": html, "maxNesting": 50}).enable(["table", "strikethrough"])
    parser.use(deflist_plugin).use(admon_plugin)
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "container", _container, {"alt": interrupts})
    parser.block.ruler.before("table", "grid_table", _grid_table)
    parser.core.ruler.before("inline", "lines", _mark_lines)
    parser.core.ruler.after("inline", "placeholders", _keep_placeholders)
    return parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _container(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that only opens or closes a div, so that the Markdown inside is still read."""
    line = _line(state, start)
    if fence := re.fullmatch(r":{3,}\s*(.*?)[\s:]*", line[:500]):
        names = " ".join(re.findall(r"[\w-]+", fence[1]))
        line = f'<div class="fenced {names}">' if names else "</div>"
    elif gitbook := re.fullmatch(r'<!--sec data-title="([^"<]*)".*-->|<!--endsec-->', line):
        line = f'<div class="note"><p class="title">{gitbook[1]}</p>' if gitbook[1] is not None else "</div>"
    elif attributes := re.fullmatch(r"\{: ?\.([\w-]+) ?\}", line):
        line = ""
    elif not (state.md.options["html"] and _DIV_LINE.fullmatch(line)) or state.is_code_block(start):
        return False
    elif start + 1 < end and state.is_code_block(start + 1):
        return False  # Indented HTML follows.
    if not silent:
        if not line and attributes and state.tokens and state.tokens[-1].type == "blockquote_close":
            # kramdown names a quote's class on the line after it.
            level = state.tokens[-1].level
            opening = next(t for t in reversed(state.tokens) if t.type == "blockquote_open" and t.level == level)
            opening.attrSet("class", attributes[1])
        state.push("html_block", "", 0).content = line
        state.line = start + 1
    return True


def _grid_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not _GRID_RULE.fullmatch(_line(state, start)):
        return False
    rows: list[str] = []
    lines: list[list[str]] = []
    number = start + 1
    while number < end and (line := _line(state, number)).startswith(("+", "|")):
        if not _GRID_RULE.fullmatch(line):
            lines.append(re.split(r"(?<!\\)\|", line.strip("|")))
        elif lines:
            tag = "th" if "=" in line else "td"
            texts = ("\n".join(part.strip() for part in column) for column in zip(*lines, strict=False))
            cells = "".join(f"<{tag}>{state.md.renderInline(text)}</{tag}>" for text in texts)
            rows.append(f'<tr data-line="{number - len(lines) + 1}">{cells}</tr>')
            lines = []
        number += 1
    if rows and not silent:
        state.push("html_block", "", 0).content = f"<table>{''.join(rows)}</table>"
        state.line = number
    return bool(rows)


def _mark_lines(state: StateCore) -> None:
    for token in state.tokens:
        if not token.map or state.inlineMode:
            continue
        line = token.map[0] + 1
        if token.type in ("inline", "html_block"):
            token.content = _with_marks(token.content, line)
        if token.type == "fence" and token.info.strip() == "math":
            token.type, token.content = "html_block", f"<p>{at(line)}{_formula(formulas.from_latex(token.content))}</p>"
        elif token.type == "fence":
            named = re.search(r"[\w+#]+", token.info)
            code = f'<pre data-line="{line + 1}" class="language-{named[0] if named else ""}">'
            token.type, token.content = "html_block", f"{code}{escape(token.content)}</pre>"
        elif token.type == "html_block" and not re.search(r"<(?:pre|script|style|!--)", token.content):
            token.type, token.children = "inline", []
        elif token.type in ("code_block", "tr_open"):
            token.attrSet("data-line", line)


def _with_marks(text: str, line: int) -> str:
    first = at(line)

    def mark(match: re.Match[str]) -> str:
        nonlocal line
        line += match[0].count("\n")
        return match[0] + at(line) if "\n" in match[0] else match[0]

    return first + _LINE_BREAK.sub(mark, text)


def _keep_placeholders(state: StateCore) -> None:
    """Words in angle brackets, as in List<String> or <filename>, are text."""
    children: list[Token] = [child for token in state.tokens for child in token.children or []]
    for child in children:
        name = re.fullmatch(r"<([\w -]+)>", child.content) if child.type == "html_inline" else None
        if name and name[1].split()[0].lower() not in _TAGS:
            child.type = "text"
