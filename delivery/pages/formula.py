"""Sets a plain-text formula such as `R = V/I` or `10^12` as mathematics, without changing what it says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

_TOKEN = re.compile(r"(?P<mn>\d+(?:[.,]\d+)*)|(?P<mi>[^\W\d_]+)|(?P<mspace>\s+)|(?P<mo><=|>=|!=|->|.)")
# Two letters, as in `V = IR`, are two variables, unless they spell a word.
_PRODUCT = re.compile(r"(?!ln|pH|o[fr]|i[fns]|to|a[st]|by)\w\w")
# In a chemical equation, the 2 of CO2 is a subscript.
_REACTION = re.compile(r"[A-Z]\d.*[→⟶⇌]|[→⟶⇌].*[A-Z]\d")
_CLOSERS = {"(": ")", "{": "}", "[": "]"}
_SCRIPTS = {"^": "msup", "_": "msub"}
_SIGNS = set("+-−–")
_BETWEEN_TERMS = {*_SIGNS, *"=≈≠<>≤≥≡∝→±,;", "<=", ">=", "!=", "->"}
_SYMBOLS = {"-": "−", "<=": "≤", ">=": "≥", "!=": "≠", "->": "→"}
_MAX_NESTING = 60


@dataclass(frozen=True)
class Node:
    """A MathML element. A bracketed group is an `mrow` whose text is its opening bracket."""

    tag: str
    text: str = ""
    children: tuple["Node", ...] = ()


def parse(line: str) -> Node:
    marked = re.sub(r"(?<=\w)\.$", "", line.strip())
    if _REACTION.search(marked):
        marked = re.sub(r"(?<=[A-Za-z])(?=\d)", "_", marked)
    if sum(map(marked.count, "({[^_")) > _MAX_NESTING:
        return Node("mtext", line)
    tokens = (Node(str(found.lastgroup), found[0]) for found in _TOKEN.finditer(marked))
    return Node("mrow", children=tuple(_row(tokens, "")))


def mathml(formula: str) -> Markup:
    """One block for each line. Each side of an `=` is an element of its own, so a long line can wrap on a phone."""
    lines = []
    for line in filter(str.strip, formula.splitlines()):
        root, sides = parse(line), [Markup()]
        for node in root.children or (root,):
            if node.text in ("=", "≈") and sides[-1]:
                sides.append(Markup("<mspace></mspace>"))
            sides[-1] += _element(node)
        maths = (Markup('<math displaystyle="true">{}</math>').format(side) for side in sides)
        lines.append(Markup('<span class="line">{}</span>').format(Markup().join(maths)))
    return Markup().join(lines)


def _element(node: Node) -> Markup:
    if node.tag == "mspace":
        return Markup('<mspace width="0.22em"></mspace>')
    if node.text == "/":  # as an operator it would be spaced like a plus
        return Markup("<mtext>/</mtext>")
    attribute = ' stretchy="false"' if node.tag == "mo" else ' mathvariant="normal"' if node.tag == "unit" else ""
    tag = "mi" if node.tag == "unit" else node.tag
    inside = Markup().join(map(_element, node.children)) if node.children else node.text
    return Markup(f"<{tag}{attribute}>{{}}</{tag}>").format(inside)


def _row(tokens: Iterator[Node], closer: str) -> list[Node]:
    """Read up to and including `closer`, which an unbalanced formula may lack."""
    nodes, end = list[Node](), []
    for token in tokens:
        if token.text == closer:
            end = [token]
            break
        inner = _CLOSERS.get(token.text)
        node = Node("mrow", token.text, (token, *_row(tokens, inner))) if inner else token
        if inner and nodes and nodes[-1].text in ("sqrt", "√"):
            nodes[-1] = Node("msqrt", children=(_bare(node),))
        else:
            nodes.append(node)
    row: list[Node] = []
    for between, group in groupby(_scripts(_units(nodes)), lambda node: node.text in _BETWEEN_TERMS):
        term = list(group)
        row += [Node("mo", _SYMBOLS.get(n.text, n.text)) for n in term] if between else _fraction(_trim(term))
    return row + end


def _units(nodes: list[Node]) -> list[Node]:
    """A word set off after a number is a unit, and units stand upright: the V of `12 V` is not the V of `V/I`."""
    row: list[Node] = []
    for node in nodes:
        before = [n.tag if n.tag != "mo" else n.text for n in row[-2:]]
        is_unit = node.tag == "mi" and before in (["mn", "mspace"], ["unit", "/"], ["unit", "·"], ["unit", "⋅"])
        if node.tag == "mi" and not is_unit and _PRODUCT.fullmatch(node.text):
            node = Node("mrow", children=tuple(Node("mi", letter) for letter in node.text))
        row.append(Node("unit", node.text) if is_unit else node)
    return row


def _scripts(nodes: list[Node]) -> list[Node]:
    row, at = list[Node](), 0
    while at < len(nodes):
        node, rest = nodes[at], nodes[at + 1 : at + 3]
        script = rest if rest and rest[0].text in _SIGNS else rest[:1]
        if node.text in _SCRIPTS and row and script and script[-1].tag not in ("mo", "mspace"):
            parts = tuple(Node("mo", "−") if n.text == "-" else _bare(n) for n in script)
            row[-1] = Node(_SCRIPTS[node.text], children=(row[-1], Node("mrow", children=parts)))
            at += len(script)
        else:
            row.append(node)
        at += 1
    return row


def _fraction(term: list[Node]) -> list[Node]:
    """Stack `a/b` only where it can be read one way. `1/2 mv^2` and `9.8 m/s` keep their slash."""
    at = next((n for n, node in enumerate(term) if node.text == "/"), 0)
    top, bottom = _trim(term[:at]), _trim(term[at + 1 :])
    simple = len(top) == len(bottom) == 1 and "mo" not in (top[0].tag, bottom[0].tag)
    if simple or (_is_quantity(top) and _is_quantity(bottom)):
        sides = (_bare(side[0]) if len(side) == 1 else Node("mrow", children=tuple(side)) for side in (top, bottom))
        return [Node("mfrac", children=tuple(sides))]
    return term


def _is_quantity(nodes: list[Node]) -> bool:
    return [node.tag for node in nodes] == ["mn", "mspace", "unit"]


def _bare(node: Node) -> Node:
    """Brackets that only grouped are not needed once position does the grouping."""
    closed = node.tag == "mrow" and node.text in ("(", "{") and node.children[-1].text == _CLOSERS[node.text]
    return Node("mrow", children=node.children[1:-1]) if closed else node


def _trim(nodes: list[Node]) -> list[Node]:
    start = bool(nodes) and nodes[0].tag == "mspace"
    return nodes[start : len(nodes) - (bool(nodes) and nodes[-1].tag == "mspace")]
