"""What a citation stands for: its spans, with the context that they need and without quoted misconceptions."""

import re
from collections.abc import Sequence

from signatures.sources import Span

MYTH = re.compile(
    r"\b(?:misconceptions?|myths?|misunderstandings?|fallac(?:y|ies)|(?:common|false|wrong|mistaken) (?:belief|idea)s?"
    r"|(?:wrongly|mistakenly|falsely|incorrectly|once|used to) (?:think|thought|believed?|assumed?|say|claim)"
    r"|(?:people|learners|students|beginners|users|many|some|you) (?:often |may |might |still )?"
    r"(?:think(?! of| about)|believe|assume)"
    r"|(?:tempting|easy|mistake|wrong) to (?:think|believe|assume)|(?:often|commonly|widely) (?:thought|believed))\b",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"(?:but |however, |in fact, )?(?:(?:this|that|it)(?: \w+)?(?: is|['’]s| was) (?:simply |just )?"
    r"(?:false|wrong|untrue|incorrect|a myth|a mistake|a misconception|not (?:true|so|the case|right|correct))"
    r"|(?:it|they) (?:do|does|is|are|can|will) ?(?:not|n['’]t)[.!]|(?:false|wrong|not so|not true|no)[.!:])",
    re.IGNORECASE,
)
_TURN = re.compile(r"[,;:—] ?(?:but|yet|however|in fact|whereas)\b,?", re.IGNORECASE)
LEANS_BACK = re.compile(r"(?:\S+ ){0,7}?(?:it|its|this|these|that|those|they|their|them|such|he|she|his|her)\b", re.I)
_HEADING_WORDS = 8


def asserted(texts: Sequence[str]) -> list[str]:
    """What the texts themselves assert: questions, quoted misconceptions and denied sentences are left out."""
    kept = []
    for text, after in zip(texts, [*texts[1:], ""], strict=True):
        if myth := MYTH.search(text):
            kept += _TURN.split(text[myth.end() :], maxsplit=1)[1:]
        elif not text.rstrip("\"”’'").endswith("?") and not _DENIAL.match(after):
            kept.append(text)
    return kept


class Sources:
    """The spans of a case, for looking up a span's surroundings."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self.spans = list(spans)
        self._at = {(span.source, span.order): span for span in spans}

    def beside(self, span: Span, step: int) -> Span | None:
        other = self._at.get((span.source, span.order + step))
        return other if other and other.headings == span.headings else None

    def is_myth(self, span: Span) -> bool:
        """Whether only its surroundings show that the source quotes the span in order to refute it."""
        before, after = self.beside(span, -1), self.beside(span, 1)
        announced = before is not None and before.text.endswith(":") and bool(MYTH.search(before.text))
        quoted = bool(re.fullmatch(r"[\"“].*[\"”]\W?", span.text)) and any(map(MYTH.search, span.headings))
        return announced or quoted or (after is not None and bool(_DENIAL.match(after.text)))

    def evidence(self, cited: Sequence[Span]) -> list[str]:
        """The texts that a statement which cites these spans is held to, in reading order."""
        texts = []
        for span in sorted(cited, key=lambda span: (span.source, span.order)):
            # A heading says what a span is about. A long one may be a claim, and even one that the text refutes.
            if len(span.heading.split()) <= _HEADING_WORDS and not any(map(MYTH.search, span.headings)):
                texts.append(span.heading)
            before = self.beside(span, -1)
            if before and before.kind == "text" and (LEANS_BACK.match(span.text) or before.text.endswith(":")):
                texts.append(self._stated(before))
            texts.append(self._stated(span))
        return list(dict.fromkeys(filter(None, texts)))

    def _stated(self, span: Span) -> str:
        return f"A misconception: {span.text}" if self.is_myth(span) else span.text
