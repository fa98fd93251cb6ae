"""Works out what each sentence of a lesson cites, even after the lesson has been edited."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from knowledge.sentences import split_sentences
from program.checks.text import LessonText, Reference, Sentence
from program.markdown import cite_key
from program.proof.words import content, tokens
from signatures.checks import Finding
from signatures.lesson import Statement
from signatures.patterns import Pattern
from signatures.sources import Cite, Span

# A sentence that keeps this much of a lost statement's wording is that statement, edited.
_SAME_SENTENCE = 0.6
# An unmarked sentence shares the marks after it if this much of it comes from the places that they name.
_DRAWN_FROM = 0.6


@dataclass(eq=False)
class Claim:
    """The sentences of one statement, as the lesson has them now."""

    sentences: list[Sentence]
    statement: Statement | None = None
    spans: list[Span] = field(default_factory=list)
    exact: bool = False
    """Whether `spans` are the very ones cited, rather than all those at the cited places."""
    broken: str = ""
    """Why its citation leads nowhere."""

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def cited(self) -> bool:
        return bool(self.spans or self.broken)


def quoted_spans(statements: Sequence[Statement]) -> list[Span]:
    """The statements' own quotes, to stand in for sources that are not at hand."""
    cites = {cite.quote: cite for statement in statements for cite in statement.cites}.values()
    # Spaced apart, since quotes from different places are not each other's context.
    return [
        Span(
            source=cite.source, text=cite.quote, kind=cite.kind, headings=(cite.heading,), place=cite.place, order=2 * n
        )
        for n, cite in enumerate(cites)
    ]


class Citations:
    def __init__(self, text: LessonText, statements: Sequence[Statement], spans: Sequence[Span]) -> None:
        self.text, self.statements = text, statements
        self.spans = [span for span in spans if span.is_evidence]
        self._by_id: dict[str, list[Span]] = {}
        for span in self.spans:
            self._by_id.setdefault(span.id, []).append(span)
        # Names count only if the lesson and the sources share some: a batch's sources have none.
        names = {span.source for span in spans}
        self._named = any(reference.source in names for reference in text.sources.values())
        self._recorded = {_plain(cite_key(cite)) for statement in statements for cite in statement.cites}

    def claims(self) -> list[Claim]:
        """Every sentence of the lesson, once and in order."""
        claims: list[Claim] = []
        for sentence, statement in zip(self.text.sentences, self._owners(), strict=True):
            last = claims[-1] if claims else None
            if last and statement and last.statement is statement and not last.sentences[-1].marks:
                last.sentences.append(sentence)
            else:
                claims.append(Claim([sentence], statement))
        for claim in claims:
            self._follow(claim)
        return list(reversed(list(self._merged(claims))))

    def bad_entries(self, reported: set[int]) -> list[Finding]:
        """Entries in the list of sources that name a place which the sources do not have."""
        return [
            Finding(
                line=reference.line,
                reason=f"Citation [{mark}] names {_shown(reference)}, but the sources have no such place.",
                fix="Correct the entry, or give the source that it names.",
                pattern=Pattern.BAD_CITATION,
            )
            for mark, reference in self.text.sources.items()
            if mark not in reported and _key(reference) not in self._recorded and not self._at(reference)
        ]

    def _owners(self) -> list[Statement | None]:
        """For each sentence, the statement that it comes from."""
        written = [
            (" ".join(text.split()), statement)
            for statement in self.statements
            for text in ([statement.text] if statement.kind == "code" else split_sentences(statement.text))
        ]
        now = [" ".join(sentence.text.split()) for sentence in self.text.sentences]
        owners: list[Statement | None] = [None] * len(now)
        lost = dict(enumerate(written))
        for was, at, size in SequenceMatcher(None, [text for text, _ in written], now, False).get_matching_blocks():
            for step in range(size):
                owners[at + step] = lost.pop(was + step)[1]
        for at, text in enumerate(now):
            if not owners[at] and lost:
                likeness = {
                    was: SequenceMatcher(None, tokens(old), tokens(text)).ratio() for was, (old, _) in lost.items()
                }
                if likeness[best := max(likeness, key=likeness.__getitem__)] >= _SAME_SENTENCE:
                    owners[at] = lost.pop(best)[1]
        return owners

    def _follow(self, claim: Claim) -> None:
        cites = claim.statement.cites if claim.statement else []
        # Other authors use [1] for their own footnotes.
        marks = claim.sentences[-1].marks if self.text.sources or cites else ()
        references = [self.text.sources[mark] for mark in marks if mark in self.text.sources]
        if missing := [mark for mark in marks if mark not in self.text.sources]:
            claim.broken = f"Citation [{missing[0]}] is not in the list of sources."
        elif cites and (not marks or set(map(_key, references)) == {_plain(cite_key(cite)) for cite in cites}):
            claim.spans, claim.exact = [span for cite in cites if (span := self._span(cite))], True
            if gone := [cite for cite in cites if not self._span(cite)]:
                claim.broken = f"The sources do not hold the passage that this cites: “{gone[0].quote}”"
        elif references:
            claim.spans = list(dict.fromkeys(span for reference in references for span in self._at(reference)))
            if nowhere := [reference for reference in references if not self._at(reference)]:
                claim.broken = f"This cites {_shown(nowhere[0])}, but the sources have no such place."

    def _span(self, cite: Cite) -> Span | None:
        """A quote is found by its words, so it may have moved."""
        same = self._by_id.get(Span(source="", text=cite.quote).id, [])
        return max(same, key=lambda span: (span.heading == cite.heading, span.place == cite.place), default=None)

    def _at(self, reference: Reference) -> list[Span]:
        source, heading, place = _key(reference)
        return [
            span
            for span in self.spans
            if span.place == place
            and " ".join(span.heading.split()) == heading
            and (span.source == source or not self._named)
        ]

    def _merged(self, claims: list[Claim]) -> Iterator[Claim]:
        """Last first. A statement's marks follow its last sentence, so they may cover the sentences before it."""
        while claims:
            claim = claims.pop()
            words = {word for span in claim.spans for word in content(f"{span.heading} {span.text}")}
            while claims and claim.spans and _belongs(claims[-1], claim, words):
                claim.sentences[:0] = claims.pop().sentences
            yield claim


def _belongs(before: Claim, claim: Claim, words: set[str]) -> bool:
    sentence, own = before.sentences[0], content(before.text)
    free = not (before.cited or before.statement or sentence.background or sentence.text.endswith("?"))
    drawn = sum(word in words for word in own) >= max(2, _DRAWN_FROM * len(own))
    # A quotation copied from the source is uncited in our lessons, and sound as it stands.
    copied = any(before.text in span.text for span in claim.spans) and re.search('["“”]', before.text)
    return free and drawn and not copied and sentence.block == claim.sentences[0].block


def _plain(parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(" ".join(part.split()) for part in parts)


def _key(reference: Reference) -> tuple[str, ...]:
    return _plain((reference.source, reference.heading, reference.place))


def _shown(reference: Reference) -> str:
    return ", ".join(filter(None, _key(reference)))
