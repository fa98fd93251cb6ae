"""Words in a document that say nothing about its subject: pointers, credits and placeholders."""

import re

from knowledge.sentences import INLINE_CODE

_FIGURE = r"(?:\[link\]|(?:Fig(?:ure|\.)|Table|Exhibit) ?\d+(?:[.-]\d+)*)(?:\s?[a-d]{1,2}\b)?"
_ASIDE = re.compile(
    rf" ?\((?:(?i:see(?: also)?|as (?:shown |seen )?in|shown in) )?{_FIGURE}(?:(?:,| and) {_FIGURE})*\.?\)"
    r"| ?\((?i:(?:photo |image )?credits?|source)(?: \w| \"\w+\")?:(?:[^()]|\([^()]*\))*\)"
    rf"|,? (?:as (?:is )?(?:shown|seen|illustrated|depicted|listed) in|as in) {_FIGURE}(?:,(?= )|(?=[.:;]))"
    r"|(?:(?<=[.,;”)])|(?<=[a-z]{2} ))\[\d{1,3}(?:[,–-] ?\d{1,3})*\](?:\[\d+\])*(?=[.,;]|$)"
    r"|\[(?:citation needed|edit|note \d+|clarification needed)\]| ?[:;]-?\)$"
)
_LEADING_FIGURE = re.compile(rf"^(?:As (?:(?:shown|seen) in {_FIGURE}|{_FIGURE} shows)|In {_FIGURE}), (\w)")
_POINTER = re.compile(
    rf"^\(?(?:{_FIGURE}(?: and {_FIGURE})? (?:also )?(?!\w+ that )[a-z]+s?\b|(?:See|Refer to|Look at) {_FIGURE})"
    rf"|\b(?:is|are) (?:shown|illustrated|listed|given|summarized|presented|depicted) in {_FIGURE}\.$"
    r"|^(?i:(?:click|visit|watch|view|check out|explore|read) (?:on )?(?:this|these|the following|our) (?:\w+ ){0,3}"
    r"(?:link|video|site|website|web ?page|animation|article)s?\b|click here\b)"
    r"|^For (?:more|further) (?:information|details)\b.*\b(?:see|visit|refer)\b"
    r"|^(?:©|Copyright (?:©|\(c\)|\d{4}))|All rights reserved|^(?:Photo|Image) (?:credit|by|courtesy)\b"
    r"|^This (?:document|work|page) (?:has been placed in the public domain|is licensed under)"
    r"|(?:\. ?){5}\s*\d+$|^\W*(?:https?://|www\.)\S+$"
)


def tidy(sentence: str) -> str:
    """The sentence without its asides, or nothing if it only points somewhere else."""
    parts = INLINE_CODE.split(sentence)
    for number in range(0, len(parts), 2):
        words = _ASIDE.sub("", parts[number])
        parts[number] = re.sub(r" +(?=[,.;?!](?:\s|$)|\))|(?<=\() +| (?= )", "", words)
    text = _LEADING_FIGURE.sub(lambda match: match[1].upper(), "".join(parts).strip())
    if _POINTER.search(text) or not re.search(r"\w", text):
        return ""
    text = re.sub(r"^\[link\]\w? (?=[A-Z])", "", text)
    return re.sub(r"\[link\](?:[a-d]\b)?", "the source", re.sub(r"^\[link\]", "The source", text))
