"""Cut English prose into sentences."""

import re
from collections.abc import Iterator

INLINE_CODE = re.compile(r"(`[^`]+`)")

# Inline code is matched only so that the stops inside it are passed over.
_END = re.compile(
    r"`[^`\n]+`"
    r"|(?<![.!?…])(?P<stop>[.!?…]++)[\"'”’“)\]*_]*+(?: ?\[\d+(?:, ?\d+)*\])*+(?=\s)"
    r"|(?P<wide>[。！？]+[”」』]*)"
)
_NEXT = re.compile(r"\s+[\"'“‘(\[*_¿¡]*(\S{1,30})")
_LOWER_OPENER = re.compile(r" (?:\[link\]|\([a-z]\) [A-Z])")
_LAST_WORD = re.compile(r"[\w.'’/^°-]*$")
_NEVER_LAST = re.compile(
    r"Mrs?|Ms|Dr|Prof|St|Mt|Gen|Gov|Sen|Rev|Bros|Capt|Lt|Col|(?i:e\.g|i\.e|vs|cf|viz|approx|incl|esp)"
)
_BEFORE_NUMBER = re.compile(
    r"(?i:figs?|eqs?|nos?|vols?|pp?|ch|sec|art|ca?|v|ex|ref|para?)|Jan|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec"
)
_SOMETIMES_LAST = re.compile(r"[A-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]|v|al|Inc|Ltd|Co|Corp|Jr|Sr|Dept")
_OPENER = re.compile(
    r"(?:The|Th(?:is|at|ese|ose|ey|eir|ere|en|us|erefore)|An?|Its?|I[fn]?|We|You|Your|He|She|His|Her|But|And|So|For"
    r"|As|At|On|To|By|With|Wh(?:en|at|y|ich|ile|ere)|How|However|Now|Each|Some|Many|Most|All|Both|One|After|Because"
    r"|Since|Here|Note|Use|Find|No|Not)\b(?!\.)"
)
# What stands before a letter that is a unit or a label, and so no initial: "12 V", "vitamin C", "= R".
_BEFORE_SYMBOL = re.compile(r"(?:\d|[=+×/∝]|\b(?i:vitamin|point|plan|option|type|figure|appendix|war))\s$")


def split_sentences(text: str) -> list[str]:
    """The sentences of a text, each on one line. A blank line always ends one; no word is lost or changed."""
    paragraphs = (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text))
    return [paragraph[start:end] for paragraph in paragraphs for start, end in sentence_bounds(paragraph)]


def sentence_bounds(paragraph: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends, in a paragraph whose spaces are single and trimmed."""
    start = 0
    for end in _END.finditer(paragraph):
        if end["wide"] or (end["stop"] and _ends_sentence(paragraph, start, end)):
            yield start, end.end()
            start = end.end() + paragraph.startswith(" ", end.end())
    if start < len(paragraph):
        yield start, len(paragraph)


def _ends_sentence(text: str, start: int, end: re.Match[str]) -> bool:
    following = _NEXT.match(text, end.end())
    if not following:
        return False
    after = following[1]
    before = text[max(start, end.start() - 60) : end.start()]
    word = match[0] if (match := _LAST_WORD.search(before)) else ""
    if after[0] in ",;:.)" or re.fullmatch(r"\W*((?:Step )?\d{1,2}|[a-z])?", before):
        return False
    if after[0].islower() and not _LOWER_OPENER.match(text, end.end()):
        # Names such as curl and pH do open sentences, but an abbreviation is likelier after a short word.
        return end[0] == "." and (before.endswith("`") or (len(word) > 4 and _is_plain(word)))
    if end["stop"] != "." or end[0] not in (".", ".'", ".’"):
        return True
    if _NEVER_LAST.fullmatch(word) or (after[0].isdigit() and word != "V" and _BEFORE_NUMBER.fullmatch(word)):
        return False
    if _SOMETIMES_LAST.fullmatch(word):
        is_symbol = len(word) == 1 and _BEFORE_SYMBOL.search(before[:-1])
        return bool(is_symbol or _OPENER.match(after))
    return True


def _is_plain(word: str) -> bool:
    return not (_NEVER_LAST.fullmatch(word) or _SOMETIMES_LAST.fullmatch(word))
