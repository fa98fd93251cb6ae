"""reStructuredText, with Sphinx's common roles and directives, rendered to HTML with line marks."""

import re
from html import escape

from docutils import nodes
from docutils.core import publish_doctree

from knowledge.readers import formulas
from knowledge.readers.blocks import Block, at
from knowledge.readers.html import parse, read_tree

_SETTINGS = {
    # A document may not pull in other files or URLs.
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "_disable_config": True,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "syntax_highlight": "none",
    "line_length_limit": 1_000_000,
}
_HEADER = re.compile(r"\A(?:[A-Z][\w-]*:.*\n(?:[ \t]+\S.*\n)*){3,}")
_ROLE = re.compile(r"(?<![\w`]):((?:\w+:)?[\w-]+):`([^`]{1,300})`")
_DIRECTIVE = re.compile(r"^( *\.\. )([\w:-]+)::(.*)((?:\n +:[\w-]+:(?: .*)?$)*)", re.MULTILINE)
_KNOWN = {
    *("note", "warning", "tip", "hint", "important", "caution", "attention", "danger", "error", "admonition"),
    *("topic", "sidebar", "rubric", "epigraph", "container", "figure", "image", "table", "list-table", "csv-table"),
}
_SILENT = {
    *("toctree", "contents", "index", "include", "literalinclude", "raw", "highlight", "module", "currentmodule"),
    *("seealso", "sectionauthor", "moduleauthor", "meta", "todo", "testsetup", "testcleanup", "role", "default-role"),
}
_TAGS = {
    **dict.fromkeys(("paragraph", "line_block", "rubric"), "p"),
    **dict.fromkeys(("bullet_list", "option_list"), "ul"),
    **dict.fromkeys(("list_item", "option_list_item"), "li"),
    **dict.fromkeys(("literal_block", "doctest_block"), "pre"),
    **{name: name for name in ("table", "thead", "tbody")},
    "enumerated_list": "ol",
    "definition_list": "dl",
    "term": "dt",
    "definition": "dd",
    "caption": "figcaption",
    "row": "tr",
    "entry": "td",
    "literal": "code",
    "strong": "b",
    "subscript": "sub",
    "superscript": "sup",
}
_DROPPED = (
    *(nodes.Invisible, nodes.system_message, nodes.footnote, nodes.citation, nodes.footnote_reference),
    *(nodes.citation_reference, nodes.docinfo, nodes.attribution, nodes.image, nodes.decoration),
)


def read_rest(text: str) -> list[Block]:
    title = []
    if header := _HEADER.match(text):
        title = [Block(name, "heading") for name in re.findall(r"^Title: (.+)", header[0], re.MULTILINE)]
        text = "\n" * header[0].count("\n") + text[header.end() :]
    tree = publish_doctree(_DIRECTIVE.sub(_directive, _ROLE.sub(_role, text)), settings_overrides=_SETTINGS)
    blocks = read_tree(parse(f"<body>{_html(tree, 0)}"))
    lines = [line.strip() for line in text.split("\n")]
    for block in (block for block in blocks if block.kind == "code"):
        # Docutils places a directive's code at its start or its end, depending on the version.
        near = range(max(block.place - block.text.count("\n") - 4, 0), min(block.place + 4, len(lines)))
        first = block.text.partition("\n")[0].strip()
        block.place = next((number + 1 for number in near if lines[number] == first), block.place)
    return title + blocks


def _role(match: re.Match[str]) -> str:
    name, text = match[1], re.sub(r"\s*<[^<>]*>$", lambda target: "\n" * target[0].count("\n"), match[2])
    if name in ("math", "sub", "sup", "subscript", "superscript"):
        return match[0]
    if name in ("term", "dfn"):
        return f"**{text}**"
    if name in ("pep", "rfc") and text[:1].isdigit():
        return f"{name.upper()} {text}"
    is_prose = name in ("ref", "doc", "pep", "rfc", "abbr", "emphasis", "guilabel", "menuselection")
    return text if is_prose else f"``{text.lstrip('~!').strip()}``"


def _directive(match: re.Match[str]) -> str:
    """Docutils drops the whole body of a directive that it does not know."""
    start, name, argument, options = match.groups()
    blank = "\n" * options.count("\n")
    if name in _KNOWN:
        return match[0]
    if name in _SILENT or name.startswith("auto"):
        return f"{start}comment{options}"
    if name in ("code", "code-block", "sourcecode", "doctest", "testcode", "math"):
        return f"{start}{'math' if name == 'math' else 'code'}::{argument}{blank}"
    if name.startswith(("version", "deprecated")):
        return f"{start}note:: {name.removeprefix('version').capitalize()} in version{argument}.{blank}"
    if argument.strip():
        return f"{start}admonition:: {re.sub(r'[*_`|]', lambda sign: chr(92) + sign[0], argument)}{blank}"
    return f"{start}container:: {name.replace(':', '-')}{blank}"


def _html(node: nodes.Node, depth: int) -> str:
    if not isinstance(node, nodes.Element):
        return escape(node.astext())
    if isinstance(node, _DROPPED) and not (isinstance(node, nodes.target) and node.children):
        return ""
    line = node.line or 0
    if isinstance(node, nodes.math | nodes.math_block):
        formula = f'<span class="math">{escape(formulas.from_latex(node.astext()))}</span>'
        return formula if isinstance(node, nodes.math) else f"<p>{at(line)}{formula}</p>"
    inner = "".join(_html(child, depth + isinstance(node, nodes.section)) for child in node.children)
    if isinstance(node, nodes.title):
        return f'<h1 data-level="{depth}">{inner}</h1>'
    if isinstance(node, nodes.paragraph | nodes.caption | nodes.line | nodes.term):
        inner = " ".join(at(line + number) + words for number, words in enumerate(inner.split("\n"))) + " "
    if isinstance(node, nodes.row):
        line = next((paragraph.line or 0 for paragraph in node.findall(nodes.paragraph)), 0)
    if isinstance(node, nodes.Admonition | nodes.topic | nodes.sidebar):
        return f'<div class="note">{inner}</div>'
    if isinstance(node, nodes.table):
        captions = "".join(f"<caption>{escape(n.astext())}</caption>" for n in node if isinstance(n, nodes.title))
        inner = captions + "".join(_html(child, depth) for child in node if isinstance(child, nodes.tgroup))
    if isinstance(node, nodes.option_group | nodes.field_name):
        return f"{inner}: "
    tag = _TAGS.get(node.tagname, "div" if isinstance(node, nodes.container) else "")
    spans = f'colspan="{node.get("morecols", 0) + 1}" rowspan="{node.get("morerows", 0) + 1}"'
    attributes = spans if tag == "td" else f'data-line="{line}" class="{escape(" ".join(node["classes"]))}"'
    return f"<{tag} {attributes}>{inner}</{tag}>" if tag else inner
