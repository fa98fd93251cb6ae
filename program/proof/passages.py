"""Finds the passages of the sources that bear on an uncited sentence."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knowledge.embedding import Embedder
from program.proof.evidence import Sources, asserted
from program.proof.methods import Methods
from program.proof.numbers import values
from program.proof.words import content, join
from signatures.sources import Span

_LONGEST = 70
_CANDIDATES = 30
_PREMISE_WORDS = 90
_PREMISE_PASSAGES = 4


@dataclass(frozen=True)
class Match:
    passages: dict[str, float]
    """The closest first, each with how alike it is in meaning."""
    premise: str
    """A few passages that together cover the sentence, in reading order."""
    similarity: float

    @property
    def closest(self) -> str:
        return next(iter(self.passages), "")


def _windows(text: str) -> Iterator[str]:
    words = text.split()
    for start in range(0, max(len(words) - _LONGEST // 3, 1), _LONGEST * 2 // 3):
        yield " ".join(words[start : start + _LONGEST])


class Passages:
    """Everything that the sources assert. Words narrow the search first, so a large source costs little more."""

    def __init__(self, spans: Sequence[Span], embedder: Embedder) -> None:
        self.spans, self.embedder, self.methods = list(spans), embedder, Methods(spans)
        sources = Sources(spans)
        stated = [span.text for span in spans if span.is_evidence and not sources.is_myth(span)]
        self.texts = list(
            dict.fromkeys(part for text in stated for kept in asserted([text]) for part in _windows(kept))
        )
        self.whole = join([*dict.fromkeys(heading for span in spans for heading in span.headings), *self.texts])
        self.values = values(self.whole)
        self.counts = Counter(content(self.whole))
        self._holding: dict[str, list[int]] = defaultdict(list)
        for at, text in enumerate(self.texts):
            for word in set(content(text)):
                self._holding[word].append(at)

    def weight(self, word: str) -> float:
        """A stem that few passages hold says more about which passage is meant."""
        return math.log(1 + len(self.texts) / (1 + len(self._holding.get(word, ()))))

    def match(self, sentences: Sequence[str]) -> list[Match]:
        shared = [self._sharing(sentence) for sentence in sentences]
        self.embedder.encode([*sentences, *dict.fromkeys(self.texts[at] for found in shared for at in found)])
        return [self._match(sentence, found) for sentence, found in zip(sentences, shared, strict=True)]

    def _sharing(self, sentence: str) -> dict[int, float]:
        """The passages that share most words with a sentence, and the share that each holds."""
        words = sorted(set(content(sentence)))
        total = sum(map(self.weight, words))
        shares = dict.fromkeys(range(min(len(self.texts), _CANDIDATES)), 0.0)
        for word in words:
            for at in self._holding.get(word, ()):
                shares[at] = shares.get(at, 0.0) + self.weight(word) / total
        return dict(sorted(shares.items(), key=lambda item: -item[1])[:_CANDIDATES])

    def _match(self, sentence: str, shares: dict[int, float]) -> Match:
        if not shares:
            return Match({}, "", 0.0)
        vectors = self.embedder.encode([sentence, *(self.texts[at] for at in shares)])
        # Rounded, since the last digits of a vector depend on what was encoded with it.
        alike = {at: round(value, 3) for at, value in zip(shares, (vectors[1:] @ vectors[0]).tolist(), strict=True)}
        ranked = sorted(shares, key=lambda at: -alike[at] - shares[at] / 2)
        missing = set(content(sentence))
        total, room = sum(map(self.weight, missing)) or 1.0, _PREMISE_WORDS
        chosen: list[int] = []

        def worth(at: int) -> float:
            return alike[at] + sum(map(self.weight, sorted(missing & set(content(self.texts[at]))))) / total

        for _ in range(_PREMISE_PASSAGES):
            fitting = [at for at in ranked if at not in chosen and len(self.texts[at].split()) <= room]
            if fitting:
                chosen.append(max(fitting, key=worth) if chosen else fitting[0])
                missing -= set(content(self.texts[chosen[-1]]))
                room -= len(self.texts[chosen[-1]].split())
        premise = join([self.texts[at] for at in sorted(chosen)])
        return Match({self.texts[at]: alike[at] for at in ranked[:5]}, premise, max(alike.values()))
