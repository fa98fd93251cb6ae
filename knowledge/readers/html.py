"""HTML as blocks. Markdown and reST are rendered to HTML and come through here too."""

import re
from dataclasses import replace

from lxml import html
from lxml.html import HtmlElement

from knowledge.readers import formulas
from knowledge.readers.blocks import MARK, TERM_END, TERM_START, Block, at, plain, table_rows, term, visible
from knowledge.readers.roles import BOXES, is_furniture, labels, use_of_labels

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("p", "div", "section", "article", "main", "body", "blockquote", "aside", "header", "figure", "figcaption"),
    *("details", "summary", "center", "address", "caption", "hr", "li", "dt", "dd", "tr", "td", "th"),
}
# Titles of notes and examples rank below every real heading, and end with their box.
_BOX_LEVEL = 10
_MAX_COLUMNS = 100


def parse(markup: str) -> HtmlElement:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    return html.document_fromstring(f"{markup}<p></p>".encode(errors="replace"), parser)


def read_page(markup: str) -> list[Block]:
    """The main content of a web page."""
    page = parse(markup)
    body = page
    for path in ("//*[@id='mw-content-text']", "//main | //*[@role='main']", "//article"):
        if len(found := page.xpath(path)) == 1:
            body = found[0]
            break
    for element in body.xpath(".//ul | .//ol"):
        if _is_menu(element):
            element.drop_tree()
    blocks = read_tree(body)
    if not any(block.level == 1 for block in blocks):
        titles = page.xpath("//h1") or page.xpath("//head/title")
        blocks[:0] = [Block(title.text_content(), "heading") for title in titles[:1]]
    return blocks


def read_tree(element: HtmlElement) -> list[Block]:
    walker = _Walker()
    walker.children(element)
    walker.flush()
    return walker.blocks


def _is_menu(element: HtmlElement) -> bool:
    linked = sum(len(plain(link.text_content())) for link in element.iter("a"))
    return linked > 0.85 * len(plain(element.text_content()))


def _flat(element: HtmlElement) -> str:
    """Everything in an element, on one line."""
    text = ""
    for block in read_tree(element):
        if text:
            text += ", " if block.item and plain(text[-20:])[-1:].isalnum() else " "
        text += f"`{plain(block.text)}`" if block.kind == "code" else block.text
    return text


def _number(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r"[0-9]{1,9}", value) else default


class _Walker:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.pieces: list[str] = []
        self.formula = ""
        self.context = Block("")
        """What the next block inherits from the elements around it."""
        self.boxes = 0
        self.line = 0

    def flush(self) -> None:
        text = "".join(self.pieces)
        if words := plain(text):
            alone = self.formula and words.rstrip(".,; ") == self.formula.rstrip(".,; ")
            self.add(replace(self.context, text=text, kind="formula" if alone else "text"))
        # What follows stands on the same line, until the next mark says otherwise.
        self.line = next((int(line) for line in reversed(MARK.findall(text)) if line), self.line)
        self.pieces, self.formula = [at(self.line)], ""

    def add(self, block: Block) -> None:
        if block.item and self.blocks and self.blocks[-1].item and plain(block.text[:40]).startswith(": "):
            # MDN writes a definition as a nested item that starts with a colon.
            name = self.blocks.pop()
            meaning = block.text.partition(":")[2]
            block = replace(
                name, text=f"{term(name.text)}:{meaning}", use="glossary" if name.use == "body" else name.use
            )
        self.blocks.append(block)
        self.context.joined = bool(self.context.item)

    def children(self, element: HtmlElement) -> None:
        self.pieces.append(element.text or "")
        for child in element:
            if not is_furniture(child):
                self.visit(child)
            self.pieces.append(child.tail or "")

    def visit(self, element: HtmlElement) -> None:
        tag, names = element.tag, labels(element)
        is_title = self.boxes and (tag in _HEADINGS or tag == "summary" or names & {"title", "admonition-title"})
        if is_title or tag in _HEADINGS:
            self.flush()
            level = _BOX_LEVEL + self.boxes if is_title else _HEADINGS[tag]
            if title := plain(_flat(element)):
                self.blocks.append(Block(title, "heading", level=_number(element.get("data-level"), level)))
        elif tag in ("math", "m:math") or names & {"math", "katex", "mwe-math-element"}:
            self.math(element)
        elif tag in _BLOCKS or tag in ("pre", "table", "ul", "ol", "dl"):
            self.block(element, names)
        else:
            self.inline(element, names)

    def math(self, element: HtmlElement) -> None:
        text = element.text_content().strip()
        if (mathml := next(element.iter("math", "m:math"), None)) is not None:
            text = formulas.from_mathml(mathml)
        elif latex := re.fullmatch(r"\\[(\[](.*)\\[)\]]", text, re.DOTALL):
            text = formulas.from_latex(latex[1])
        is_display = element.tag == "div" or element.get("display") == "block"
        if is_display:
            self.flush()
        self.pieces.append(text)
        self.formula = plain(text)
        if is_display:
            self.flush()

    def inline(self, element: HtmlElement, names: set[str]) -> None:
        tag = element.tag
        if tag in ("code", "kbd", "tt", "samp") or "literal" in names:
            code = element.text_content()
            self.pieces.append(f"`{code.strip()}`" if plain(code) and "`" not in code else code)
        elif tag == "br" or "newline" in names:
            self.pieces.append(" ")
        elif tag == "sub":
            self.pieces.append(formulas.subscript(plain("".join(self.pieces[-6:])), plain(element.text_content())))
        elif tag == "sup":
            text = plain(element.text_content())
            if element.find(".//a") is None and not text.startswith("["):
                self.pieces.append(formulas.raised("".join(self.pieces[-6:]), text))
        elif tag in ("b", "strong", "dfn") or "term" in names:
            self.pieces.append(TERM_START)
            self.children(element)
            self.pieces.append(TERM_END)
        else:
            self.children(element)

    def block(self, element: HtmlElement, names: set[str]) -> None:
        self.flush()
        tag, outer = element.tag, self.context
        use = "caption" if tag in ("figcaption", "caption") else use_of_labels(names)
        # The solution of a worked example belongs to the example; all of an exercise stays an exercise.
        if (
            not use
            or outer.use == "exercise"
            or (outer.use == "example" and names & {"problem", "solution", "exercise"})
        ):
            use = outer.use
        self.context = replace(outer, use=use, place=_number(element.get("data-line"), self.line))
        is_box = tag == "details" or (bool(names & BOXES) and tag != "section" and "section" not in names)
        self.boxes += is_box
        if tag == "pre":
            self.code(element)
        elif tag == "table":
            self.table(element)
        elif tag in ("ul", "ol"):
            self.items(element)
        elif tag == "dl":
            self.definitions(element)
        else:
            self.children(element)
        self.flush()
        if is_box:
            self.blocks.append(Block("", "heading", level=_BOX_LEVEL + self.boxes))
            self.boxes -= 1
        self.context = replace(outer, joined=bool(outer.item) and self.context.joined)

    def code(self, element: HtmlElement) -> None:
        for line_break in element.iter("br"):
            line_break.text = "\n"
        around = [element, *element.findall("code"), *list(element.iterancestors())[:2]]
        classes = " ".join(node.get("class", "") for node in around)
        named = re.search(r"\b(?:language-|lang-|highlight-|brush: ?|code )([\w+#]+)", classes)
        text = visible(MARK.sub("", element.text_content())).strip("\n").rstrip()
        if text:
            self.add(replace(self.context, text=text, kind="code", language=named[1] if named else ""))

    def items(self, element: HtmlElement) -> None:
        outer, number = self.context, max(_number(element.get("start"), 1), 1)
        for child in element:
            if not is_furniture(child):
                self.context = replace(outer, item=number, numbered=element.tag == "ol", joined=False)
                self.context.lettered = element.get("type") in ("a", "A")
                self.visit(child)
                self.flush()
                number += child.tag == "li"

    def definitions(self, element: HtmlElement) -> None:
        name = line = ""
        for child in element.xpath("dt | dd | div/dt | div/dd"):
            if child.tag == "dt":
                text = _flat(child)
                name, line = plain(text).rstrip(":"), mark[0] if (mark := MARK.match(text)) else ""
                continue
            first = len(self.blocks)
            self.visit(child)
            if name and first < len(self.blocks) and (meaning := self.blocks[first]).kind == "text":
                meaning.text = f"{line}{term(name)}: {meaning.text}"
                meaning.use = "glossary" if meaning.use == "body" else meaning.use

    def table(self, element: HtmlElement) -> None:
        rows = element.xpath("tr | */tr")
        if element.get("role") == "presentation" or element.xpath(".//table | .//h1 | .//h2") or len(rows) < 2:
            self.children(element)  # The table only lays out the page.
            return
        for caption in element.findall("caption"):
            self.visit(caption)
        header: list[str] = []
        body: list[tuple[int, list[str]]] = []
        for row, cells in zip(rows, _grid(rows), strict=True):
            is_header = row.getparent().tag == "thead" or row.find("td") is None
            if not is_header or body:
                body.append((_place(row, self.context.place), cells))
            elif len(set(cells)) > 1:
                above = header + [""] * len(cells)
                header = [low if top == low else f"{top} {low}" for top, low in zip(above, cells, strict=False)]
        self.blocks += table_rows(header, body, self.context.use)


def _place(row: HtmlElement, default: int) -> int:
    previous = row.getprevious()
    before = (row.getparent().text if previous is None else previous.tail) or ""
    marks = [mark for mark in MARK.findall(before) if mark]
    return _number(row.get("data-line") or (marks[-1] if marks else None), default)


def _grid(rows: list[HtmlElement]) -> list[list[str]]:
    """The cells' texts, with a merged cell repeated wherever it reaches."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row.xpath("td | th"):
            while column in grid[number]:
                column += 1
            text = plain(_flat(cell))
            end = min(column + _number(cell.get("colspan"), 1), max(_MAX_COLUMNS, column + 1))
            for cells in grid[number : number + min(_number(cell.get("rowspan"), 1) or 1, _MAX_COLUMNS)]:
                cells.update(dict.fromkeys(range(column, end), text))
            column = end
    return [[cells.get(column, "") for column in range(max(cells, default=-1) + 1)] for cells in grid]
