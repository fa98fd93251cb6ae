"""Words in a document that say nothing about its subject: pointers, credits and placeholders."""

import re

from knowledge.sentences import INLINE_CODE

_FIGURE = r"(?:\[link\]|(?:Fig(?:ure|\.)|Table|Exhibit) ?\d+(?:[.-]\d+)*)(?:\s?[a-d]{1,2}\b)?"
_SHOWN = r"(?:shown|seen|illustrated|depicted|listed|given|summarized|(?:re)?presented)"
_ASIDE = re.compile(
    rf" ?\((?:(?i:see(?: also)?|as (?:shown |seen )?in|shown in) )?{_FIGURE}(?:(?:,| and) {_FIGURE})*\.?\)"
    r"| ?\((?i:(?:photo |image )?credits?|sources?)(?: \w| \"\w+\")?:(?:[^()]|\([^()]*\))*\)"
    rf"|(?:,? as (?:is )?|, ){_SHOWN} in {_FIGURE}(?:,(?= )|(?=[.:;]))|^Note (?=[A-Z][a-z])"
    r"|(?:(?<=[.,;”)])|(?<=[a-z]{2} ))\[\d{1,3}(?:[,–-] ?\d{1,3})*\](?:\[\d+\])*(?=[.,;]|$)"
    r"| \([A-Z][^()]{1,60} et al\.,? \d{4}[^()]{0,300}\)"
    r"|\[(?:citation needed|edit|note \d+|clarification needed)\]| ?[:;]-?\)$"
)
_LEADING_FIGURE = re.compile(rf"^(?:As (?:(?:shown|seen) in {_FIGURE}|{_FIGURE} shows)|In {_FIGURE}), (\w)")
_POINTER = re.compile(
    rf"^\(?(?:{_FIGURE}(?: and {_FIGURE})? (?:also )?(?!\w+ that )(?-i:[a-z]+)\b|(?:See|Refer to|Look at) {_FIGURE})"
    rf"|\b{_SHOWN} in {_FIGURE}\.$"
    r"|^(?i:(?:click|visit|watch|view|check out|explore|read) (?:on )?(?:this|these|the following|our) (?:\w+ ){0,3}"
    r"(?:link|video|site|website|web ?page|animation|article)s?\b|click here\b)"
    r"|^For (?:more|further) (?:information|details)\b.*\b(?:see|visit|refer)\b"
    r"|^(?:©|Copyright (?:©|\(?c\b|\d{4})|Permission is (?:hereby )?granted\b)"
    r"|All rights reserved|^(?:Photo|Image) (?:credit|by|courtesy)\b"
    r"|^This (?:document|work|page) (?:has been placed in the public domain|is licensed under)"
    rf"|^(?:{_FIGURE}|See(?: also| (?:[Ss]ection|[Cc]hapter|page) [\d.]+)?)\.?$"
    r"|^\d+ (?:[A-Z]\.)+ §+ (?:(?![a-z]{2} [a-z]{2}).)*$"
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
    text = re.sub(rf"^\[link\]\w? (?=[A-Z])|(?: {_SHOWN})? in {_FIGURE}", "", text)
    thing = "table" if re.search(r"\b(?:row|column)s?\b", text) else "figure"
    return re.sub(r"\[link\](?:[a-d]\b)?", f"the {thing}", re.sub(r"^\[link\]", f"The {thing}", text))
