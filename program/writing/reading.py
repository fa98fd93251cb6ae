"""What each sentence of the sources does, by the same weights with which the judge will read the lesson."""

from collections.abc import Mapping
from itertools import groupby

from program.checks.parts import Part, sentence_scores
from program.checks.passages import Passage
from program.checks.text import Sentence
from program.proof.verifier import Verifier
from signatures.sources import Span

MOST_WORDS = 1800
"""Reading takes over a second for a thousand words, so a long source is read where it is nearest to the topic."""
UNREAD = -1.0


def read_sources(nearness: Mapping[Span, float], topic: str, reader: Verifier) -> dict[Part, dict[Span, float]]:
    """`nearness` holds the sentences in reading order. A score over 0 says that a sentence does the part."""
    paragraphs = [list(run) for _, run in groupby(nearness, lambda span: (span.source, span.block))]
    chosen, room = [], MOST_WORDS
    for paragraph in sorted(paragraphs, key=lambda spans: -max(map(nearness.__getitem__, spans))):
        if room > 0:
            chosen.append(paragraph)
            room -= sum(len(span.text.split()) for span in paragraph)
    spans = [span for paragraph in chosen for span in paragraph]
    passages = [piece for run in chosen for piece in Passage(tuple(Sentence(s.text, 1) for s in run)).pieces()]

    def scores(part: Part) -> dict[Span, float]:
        found = [float(score) for own in sentence_scores(reader, passages, topic, part) for score in own]
        return dict.fromkeys(nearness, UNREAD) | dict(zip(spans, found, strict=True))

    return {part: scores(part) for part in ("what", "why", "how", "case")}
