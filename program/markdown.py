"""A lesson as Markdown, with numbered citations that can be followed from the file alone."""

import re
from collections.abc import Iterator

from signatures.lesson import Lesson, Section, Statement
from signatures.sources import Cite

BACKGROUND_MARK = "*(not from your sources)*"
ISSUES_MARK = "**Known issues**"
SOURCES_HEADING = "Sources"

_CODE = re.compile(r"((?<!`)`[^`\n]+`(?!`))")
_MARKUP = re.compile(r"[\\`*\[\]]|<(?=\S)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|~(?=~)")
_BLOCK_START = re.compile(r"^(\d+(?=[.)] )|(?=[#>+=|-]))")


def escape(text: str) -> str:
    """Make one line of text inert in Markdown. Inline code is inert already."""
    parts = _CODE.split(" ".join(text.split()))
    line = "".join(part if n % 2 else _MARKUP.sub(r"\\\g<0>", part) for n, part in enumerate(parts))
    return _BLOCK_START.sub(r"\1\\", line)


def cite_key(cite: Cite) -> tuple[str, str, str]:
    return cite.source, cite.heading, cite.place


def number_cites(lesson: Lesson) -> dict[tuple[str, str, str], int]:
    """Number each cited place in the order of first use."""
    keys = dict.fromkeys(cite_key(cite) for statement in lesson.statements for cite in statement.cites)
    return {key: number for number, key in enumerate(keys, 1)}


def blocks(section: Section) -> Iterator[list[Statement]]:
    """Group a section's statements into paragraphs, list items and code blocks."""
    block: list[Statement] = []
    for statement in section.statements:
        if block and (statement.layout != "inline" or "code" in (statement.kind, block[-1].kind)):
            yield block
            block = []
        block.append(statement)
    if block:
        yield block


def render(lesson: Lesson) -> str:
    numbers = number_cites(lesson)
    parts = [f"# {escape(lesson.title)}"]
    if lesson.known_issues:
        parts.append("\n".join([f"> {ISSUES_MARK}", ">", *(f"> - {escape(i)}" for i in lesson.known_issues)]))
    for section in lesson.sections:
        if section.statements:
            parts += [f"## {escape(section.heading)}", _section(section, numbers)]
    if numbers:
        parts += [f"## {SOURCES_HEADING}", _sources(numbers)]
    return "\n\n".join(parts) + "\n"


def _section(section: Section, numbers: dict[tuple[str, str, str], int]) -> str:
    text, steps, before = "", 0, ""
    for block in blocks(section):
        first = block[0]
        layout = "code" if first.kind == "code" else first.layout
        steps += layout == "step"
        if layout == "code":
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", first.text))])
            language = re.sub(r"[^\w+#-]", "", first.language)
            body = f"{fence}{language}\n{first.text}\n{fence}\n{_marks(first, numbers).strip()}".rstrip()
        else:
            lead = {"bullet": "- ", "step": f"{steps}. "}.get(layout, "")
            body = lead + " ".join(_sentence(statement) + _marks(statement, numbers) for statement in block)
        text += ("\n" if layout == before and layout in ("bullet", "step") else "\n\n") + body
        before = layout
    return text.strip()


def _sentence(statement: Statement) -> str:
    text = escape(statement.text)
    if statement.term:
        term = re.compile(rf"(?<![\w`-]){re.escape(statement.term.removesuffix('s'))}(?:e?s)?(?![\w`-])", re.IGNORECASE)
        found = next((m for m in term.finditer(text) if text.count("`", 0, m.start()) % 2 == 0), None)
        if found:
            text = f"{text[: found.start()]}**{found[0]}**{text[found.end() :]}"
    return f"{text} {BACKGROUND_MARK}" if statement.kind == "background" else text


def _marks(statement: Statement, numbers: dict[tuple[str, str, str], int]) -> str:
    cited = sorted({numbers[cite_key(cite)] for cite in statement.cites})
    return " " + "".join(f"[{number}]" for number in cited) if cited else ""


def _sources(numbers: dict[tuple[str, str, str], int]) -> str:
    groups: dict[tuple[str, str], list[str]] = {}
    for (source, heading, place), number in numbers.items():
        groups.setdefault((source, heading), []).append(f"[{number}] {place}".strip())
    return "\n".join(
        f"- {escape(source)}{f', “{escape(heading)}”' if heading else ''}: {'; '.join(places)}"
        for (source, heading), places in groups.items()
    )
