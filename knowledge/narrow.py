"""Cuts large material down to the sections that a lesson needs."""

import re
from collections.abc import Sequence

from knowledge.passages import Hit, Passage
from signatures.sources import Document, Span

MAX_SPANS = 400
# Room that is kept for definitions from elsewhere in the material.
DEFINITIONS = 30
# A longer section gives only the neighbourhood of a matching passage.
SECTION_SPANS = 80
CONTEXT_SPANS = 6
# A passage that scores less than this share of the best one is about something else.
RELEVANT_SHARE = 0.6
HITS_FOR_A_POINT = 2

Place = tuple[str, int]


def narrow(documents: Sequence[Document], hits: Sequence[Hit], points: Sequence[Sequence[Hit]]) -> list[Span]:
    """At most MAX_SPANS spans, by source and in reading order.

    `hits` are the topic's passages and `points` those of each point that must be covered, all best first.
    """
    spans = {document.location: document.spans for document in documents}
    chosen: set[Place] = set()

    def take(location: str, run: range) -> bool:
        new = {(location, n) for n in run} - chosen
        fits = len(chosen) + len(new) <= MAX_SPANS - DEFINITIONS
        if fits:
            chosen.update(new)
        return fits

    required = [found[n] for n in range(HITS_FOR_A_POINT) for found in points if n < len(found)]
    relevant = [hit for hit in hits if hit.score >= RELEVANT_SHARE * hits[0].score]
    for hit in [*hits[:1], *required]:
        take(hit.passage.location, range(hit.passage.start, hit.passage.end))
    for passage in (hit.passage for hit in [*relevant, *required]):
        for run in _runs(passage, spans[passage.location]):
            if take(passage.location, run):
                break
    chosen.update(_definitions(spans, chosen)[:DEFINITIONS])
    return [span for location, every in spans.items() for n, span in enumerate(every) if (location, n) in chosen]


def _runs(passage: Passage, spans: list[Span]) -> list[range]:
    """What to take for a passage, widest first: its section, its neighbourhood, itself."""
    headings = spans[passage.start].headings
    start, end = passage.start, passage.end
    while start and end - start <= SECTION_SPANS and spans[start - 1].headings == headings:
        start -= 1
    after = end
    while end < len(spans) and end - after <= SECTION_SPANS and spans[end].headings == headings:
        end += 1
    near = range(max(start, passage.start - CONTEXT_SPANS), min(end, passage.end + CONTEXT_SPANS))
    section = [range(start, end)] if end - start <= SECTION_SPANS else []
    return [*section, near, range(passage.start, passage.end)]


def _definitions(spans: dict[str, list[Span]], chosen: set[Place]) -> list[Place]:
    """Where the terms that the chosen spans use are explained, the most used first. A glossary entry is preferred."""
    taken = [spans[location][n] for location, n in sorted(chosen)]
    text = _words(" ".join(span.text for span in taken))
    explained = {_words(term) for span in taken for term in span.terms}
    places: dict[str, Place] = {}
    for glossary in (True, False):
        for location, every in spans.items():
            for n, span in enumerate(every):
                if span.is_evidence and (span.use == "glossary") == glossary:
                    for term in span.terms:
                        places.setdefault(_words(term), (location, n))
    uses = {term: text.count(term) for term in places.keys() - explained if term.strip()}
    return [places[term] for term in sorted(uses, key=lambda term: (-uses[term], term)) if uses[term]]


def _words(text: str) -> str:
    """Spaced so that a search finds only whole words, in the singular or plural."""
    return " " + " ".join(word.removesuffix("s") for word in re.findall(r"\w+", text.casefold())) + " "
