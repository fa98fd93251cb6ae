"""Judges how well a document covers a topic, by meaning and by the topic's own words.

Meaning alone takes Ohm's law for Newton's laws; words alone take a passing mention for a subject.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import snowballstemmer
from wordfreq import zipf_frequency

from knowledge.passages import Hit
from signatures.sources import Document

# Words that say what kind of lesson is wanted, not what it is about.
_FILLER = re.compile(
    r"(?:intro(?:duction|ductory)?|basic|beginner|fundamental|essential|overview|guide|primer|tutorial|lesson|course"
    r"|chapter|section|unit|part|page|slide|summary|note|document|understand(?:ing)?|learn|explain(?:ed)?|simple|main"
    r"|idea|concept|point|getting|started|vs|versus|\d{1,2}|101)s?"
)
# Words that are filler beside a subject, but can be one: "How tides work", "What is work?".
_WEAK = re.compile("(?:key|work|use|using|mean|matter|happen|need|know|make)s?")
# Zipf frequencies, of words such as "what", "time" and "penguin".
_FUNCTION_WORD = 6.35
_COMMON_WORD = 5.85
_RARE_WORD = 4.3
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
    words = [word for word in dict.fromkeys(_words(topic)) if zipf_frequency(word, "en") < _FUNCTION_WORD]
    plain = [word for word in words if not _FILLER.fullmatch(word)]
    strong = [word for word in plain if not _WEAK.fullmatch(word) and zipf_frequency(word, "en") < _COMMON_WORD]
    return strong or (plain if plain == words else [])


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(map(_stem, _words(text))))


@dataclass(frozen=True)
class Coverage:
    document: Document
    meaning: float
    """Mean similarity of the topic to the document's best passages."""
    discussed: float
    """Share of the topic's key words that the document discusses. Rare words weigh more."""
    mentioned: float
    """The same share, for words that it has at all."""
    has_phrases: bool
    """Key words that stand together in the topic do so here too: a system and a prompt are no system prompt."""
    has_rare_words: bool

    @property
    def score(self) -> float:
        return self.meaning + 0.2 * self.discussed

    @property
    def covers(self) -> bool:
        """The test for a document that nobody chose for this topic."""
        by_words = self.discussed >= 0.8 and self.meaning >= (0.35 if self.has_phrases else 0.5)
        return by_words or (self.meaning >= 0.58 and self.mentioned >= 0.5)

    @property
    def touches(self) -> bool:
        """The test for the user's own source, whose topic may be loosely worded."""
        return self.meaning >= (0.2 if self.mentioned >= 0.5 else 0.35 if self.has_rare_words else 0.45)


def measure(topic: str, documents: Sequence[Document], hits: Sequence[Hit]) -> list[Coverage]:
    """The documents that the topic's `hits` lie in, best first."""
    found = [
        _coverage(topic, document, own)
        for document in documents
        if (own := [hit for hit in hits if hit.passage.location == document.location])
    ]
    return sorted(found, key=lambda coverage: -coverage.score)


def _coverage(topic: str, document: Document, hits: list[Hit]) -> Coverage:
    frequency = {_stem(word): zipf_frequency(word, "en") for word in key_words(topic)}
    weights = {stem: _FUNCTION_WORD - max(zipf, 3) for stem, zipf in frequency.items()}

    def share(found: set[str]) -> float:
        return sum(weight for stem, weight in weights.items() if stem in found) / (sum(weights.values()) or 1)

    spans = [span for hit in hits for span in document.spans[hit.passage.start : hit.passage.end] if span.is_evidence]
    headings = " ".join([document.title, *dict.fromkeys(heading for span in spans for heading in span.headings)])
    text = " ".join([document.name, headings, *(span.text for span in spans)])
    sentences = Counter(stem for span in spans if span.kind == "text" for stem in stems(span.text))
    mentioned = stems(text)
    best = [hit.score for hit in hits[:DEPTH]]
    return Coverage(
        document,
        meaning=sum(best) / len(best),
        discussed=share(stems(headings) | {stem for stem, count in sentences.items() if count >= MENTIONS}),
        mentioned=share(mentioned),
        has_phrases={pair for pair in _pairs(topic) if weights.keys() >= set(pair)} <= _pairs(text),
        has_rare_words=all(stem in mentioned for stem, zipf in frequency.items() if zipf < _RARE_WORD),
    )
