"""Put blocks under their headings, drop the sections that teach nothing, and say what the rest are for."""

import re
from dataclasses import dataclass

from knowledge.readers.blocks import CAPTION, MARK, Block, plain, term
from knowledge.readers.roles import bare_title, is_back_matter, may_be_back_matter, use_of_heading
from signatures.sources import SpanUse

_MAX_HEADING = 200
_LEAD_INS: dict[SpanUse, re.Pattern[str]] = {
    "objective": re.compile(
        r"(?i)\byou(?: will| should|’ll|'ll) (?:be able to|learn)\b.{0,20}:$"
        r"|\b(?:lesson|chapter|section|module|tutorial),? (?:we )?(?:will )?covers?\b.{0,30}:$"
    ),
    "exercise": re.compile(r"(?i)\bwhich (?:one )?of (?:the following|these)\b.*[?:]$|_{4,}.{0,80}$|^true or false\b"),
}
_OPTION = re.compile(r"\(?[a-eA-E][.)] |\[[ xX]\] ")
_OPTIONS = re.compile(r"\? \(?[aA][.)] [^?]+ \(?[bB][.)] ")
_TASK = re.compile(
    r"\?|\b(?:Write|Create|Make|Calculate|Find|Explain|Try|Describe|Show|Use|Add|Solve|Choose|List|Name)\b|\bchallenge\b"
)
_ANSWER = re.compile(r"(?i)(?:correct )?answer: ")
_STEP = re.compile(r"Step (\d{1,2})[.:](?= )")
_CITATION = re.compile(r"\b(?:1[5-9]|20)\d\d\b|https?:|www\.|ISBN|doi")


@dataclass
class Section:
    headings: tuple[str, ...]
    blocks: list[Block]


def outline(blocks: list[Block]) -> list[Section]:
    sections = [Section((), [])]
    stack: list[tuple[int, str]] = []
    for block in blocks:
        if block.kind != "heading":
            sections[-1].blocks.append(block)
            continue
        stack = [(level, title) for level, title in stack if level < block.level]
        title = plain(block.text)[:_MAX_HEADING]
        if title and not (stack and stack[-1][1] == title):
            stack.append((block.level, title))
        sections.append(Section(tuple(title for _, title in stack), []))
    kept = [section for section in sections if section.blocks and not _is_back_matter(section)]
    if kept and len(kept[0].headings) < 2:
        kept[0].blocks[:1] = [block for block in kept[0].blocks[:1] if not _is_byline(block)]
    kept = [section for section in kept if section.blocks]
    for section in kept:
        _assign_uses(section)
    return kept


def _is_back_matter(section: Section) -> bool:
    if any(map(is_back_matter, section.headings)):
        return True
    if not any(map(may_be_back_matter, section.headings[-2:])):
        return False
    return sum(map(_teaches, section.blocks)) <= len(section.blocks) / 2


def _is_byline(block: Block) -> bool:
    text = plain(block.text)
    has_only_names = not re.search(r"\b(?!and\b)[a-z]", text) and not text.endswith(".")
    return block.kind == "text" and not block.item and has_only_names and text.count(",") >= 2


def _teaches(block: Block) -> bool:
    text = plain(block.text)
    return block.kind == "code" or (len(text.split()) > 4 and text.endswith((".", ":")) and not _CITATION.search(text))


def _sets_task(section: Section, texts: list[str]) -> bool:
    has_parts = any(block.kind == "code" or block.numbered for block in section.blocks)
    return has_parts or any(map(_TASK.search, texts))


def _assign_uses(section: Section) -> None:
    texts = [plain(block.text) for block in section.blocks]
    # In an article on health, Exercise is a subject. It sets a task only if it asks or orders something.
    headings = [
        heading
        for heading in section.headings
        if bare_title(heading) not in ("exercise", "homework")
        or (heading != section.headings[0] and (re.search(r"\d", heading) or _sets_task(section, texts)))
    ]
    uses = [use for heading in headings if (use := use_of_heading(heading))]
    inherited = "exercise" if "exercise" in uses else uses[-1] if uses else "body"
    listed: SpanUse | None = None
    """What the list that is now running was introduced as."""
    options = [block.lettered or bool(_OPTION.match(text)) for block, text in zip(section.blocks, texts, strict=True)]
    for block, text, option_follows in zip(section.blocks, texts, [*options[1:], False], strict=True):
        if block.use == "body" or inherited == "exercise":
            block.use = inherited
        if block.kind != "text":
            continue
        if not (block.item or _OPTION.match(text) or _ANSWER.match(text)):
            listed = None
        ending = text[-300:]
        listed = next((use for use, pattern in _LEAD_INS.items() if pattern.search(ending)), listed)
        if (text.endswith("?") and option_follows) or ("?" in text and _OPTIONS.search(text[:1000])):
            listed = "exercise"
        if listed and len(text) < 1000:
            block.use = listed
        elif block.use in ("body", "caption") and (label := CAPTION.match(text)):
            block.use, block.text = "caption", block.text.replace(label[0].strip(), "", 1)
        elif step := _STEP.match(text):
            block.text, block.item, block.numbered = block.text.replace(step[0], "", 1), int(step[1]), True
        elif block.use == "glossary" and (entry := re.match(r"([^:.]{1,60}?)(?::| [-–—]) (.+)", text)):
            before = re.split(r"[^\W\d]", block.text, maxsplit=1)[0]
            lines = "".join(mark[0] for mark in MARK.finditer(before) if mark[1])
            block.text = f"{lines}{term(entry[1])}: {entry[2]}"
