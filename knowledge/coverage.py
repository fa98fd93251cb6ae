"""Judges how well a document covers a topic, by meaning and by the topic's own words.

Meaning alone takes Ohm's law for Newton's laws; words alone take a passing mention for a subject.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import snowballstemmer
from wordfreq import zipf_frequency

from knowledge.passages import Hit
from signatures.sources import Document

# Words that say what kind of lesson is wanted, not what it is about.
_FILLER = """introduction intro introductory basic beginner fundamental essential overview guide primer tutorial lesson
course chapter section unit part page slide summary note document file text understand understanding learn explain
teach simple main key idea concept point work use mean matter happen get start need know make vs versus 101"""
_FUNCTION_WORD = 5.85  # Zipf frequency
# A document is judged by this many of its best passages.
DEPTH = 3
# A word that no heading holds must occur in this many sentences to count as discussed.
MENTIONS = 3


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return snowballstemmer.stemmer("english").stemWord(word)  # a stemmer holds state, so threads cannot share one


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+[+#]*", re.sub(r"['’]s\b", "", text.casefold()))


def stems(text: str) -> set[str]:
    return set(map(_stem, _words(text)))


def key_words(topic: str) -> list[str]:
    """The words that name the subject."""
    filler = stems(_FILLER)
    words = [word for word in _words(topic) if _stem(word) not in filler]
    return [word for word in dict.fromkeys(words) if zipf_frequency(word, "en") < _FUNCTION_WORD]


@dataclass(frozen=True)
class Coverage:
    document: Document
    meaning: float
    """Mean similarity of the topic to the document's best passages."""
    words: float
    """Share of the topic's key words that the document discusses; rare words weigh more."""
    mentioned: float
    """The same share for words that it has at all."""

    @property
    def score(self) -> float:
        return self.meaning + 0.3 * self.words

    @property
    def covers(self) -> bool:
        """The test for a document that nobody chose for this topic."""
        return self.meaning >= 0.3 and self.words >= 0.8

    @property
    def touches(self) -> bool:
        """The test for the user's own source, whose topic may be loosely worded."""
        return self.meaning >= 0.3


def measure(topic: str, documents: Sequence[Document], hits: Sequence[Hit]) -> list[Coverage]:
    """The documents that the topic's `hits` lie in, best first."""
    weights = {_stem(word): _FUNCTION_WORD - max(zipf_frequency(word, "en"), 3) + 0.5 for word in key_words(topic)}

    def share(found: set[str]) -> float:
        return sum(weights[stem] for stem in found & weights.keys()) / sum(weights.values()) if weights else 0.0

    results = []
    for document in documents:
        if own := [hit for hit in hits if hit.passage.location == document.location]:
            spans = [span for hit in own for span in document.spans[hit.passage.start : hit.passage.end]]
            prose = Counter(
                stem for span in spans if span.kind == "text" and span.is_evidence for stem in stems(span.text)
            )
            headed = stems(" ".join({document.title, *(heading for span in spans for heading in span.headings)}))
            discussed = headed | {stem for stem, count in prose.items() if count >= MENTIONS}
            mentioned = headed | stems(" ".join([document.name, *(span.text for span in spans)]))
            best = [hit.score for hit in own[:DEPTH]]
            results.append(Coverage(document, sum(best) / len(best), share(discussed), share(mentioned)))
    return sorted(results, key=lambda coverage: -coverage.score)
