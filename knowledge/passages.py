"""Passages, the runs of spans that are embedded and searched."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knowledge.embedding import Embedder, Vectors
from signatures.sources import Document, Span

# About one span in this many always ends a passage, so an edit cannot shift every later boundary.
ANCHOR = 40


@dataclass(frozen=True)
class Passage:
    location: str
    start: int
    end: int
    """Its spans are `document.spans[start:end]`."""
    text: str


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float
    """Cosine similarity to the query."""


def cut(document: Document, words: int) -> list[Passage]:
    """Passages of about `words` words. Each lies under one heading and begins with it."""
    passages = []
    for start, end in _bounds(document.spans, words):
        spans = document.spans[start:end]
        if body := " ".join(span.text for span in spans if span.is_evidence):
            text = f"{' > '.join(spans[0].headings[-2:])}\n{body}".strip()
            passages.append(Passage(document.location, start, end, text))
    return passages


def _bounds(spans: list[Span], words: int) -> Iterator[tuple[int, int]]:
    start = size = 0
    for end, span in enumerate(spans, 1):
        size += len(span.text.split())
        after = spans[end] if end < len(spans) else None
        if (
            after is None
            or after.headings != span.headings
            or size + len(after.text.split()) > words
            or (after.block != span.block and size >= words / 2)
            or int(span.id, 16) % ANCHOR == 0
        ):
            yield start, end
            start, size = end, 0


def rank(passages: Sequence[Passage], queries: Sequence[str], limit: int, embedder: Embedder) -> list[list[Hit]]:
    """The best passages for each query, best first. For material that is too small to need an index."""
    return nearest(passages, embedder.encode([passage.text for passage in passages]), embedder.encode(queries), limit)


def nearest(passages: Sequence[Passage], vectors: Vectors, queries: Vectors, limit: int) -> list[list[Hit]]:
    return [
        [Hit(passages[n], float(scores[n])) for n in (-scores).argsort(kind="stable")[:limit]]
        for scores in queries @ vectors.T
    ]
