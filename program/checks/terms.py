"""Finds the technical terms of a text by comparing it, and its sources, with everyday English."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from knowledge.sentences import split_sentences
from program.checks import words
from program.checks.definitions import defined_terms, find_term
from program.checks.idioms import find_idioms
from signatures.sources import Span

EXOTIC = 2.4
VERY_RARE = 3.0
RARE = 3.7
UNCOMMON = 4.1
VERY_COMMON = 5.3
KEYNESS = 25
"""How many times more often than in everyday English a subject uses its own words."""
SET_PHRASE = 4
"""Uses in the sources that make a pair of everyday words, like "potential difference", a possible term."""
MAX_TERM_WORDS = 3
_ARTICLES = {"a", "an", "the", "each", "its", "their", "your", "this", "these", "into", "of"}


@dataclass(frozen=True)
class Term:
    text: str
    """As first written."""
    sure: bool
    """False for a word that may as well be ordinary vocabulary."""


class Vocabulary:
    """How a body of text uses its words."""

    def __init__(self, sentences: Sequence[str], marked: Sequence[str] = ()) -> None:
        self.counts: Counter[str] = Counter()
        self.things: set[str] = set()
        """Words that follow an article, so that 'a commit' is a thing although 'commit' is a verb."""
        for sentence in sentences:
            found = words.find_words(sentence)
            self.counts.update(words.lemma(word[0]) for word in found)
            self.things.update(words.lemma(b[0]) for a, b in pairwise(found) if a[0].lower() in _ARTICLES)
            self.counts.update(
                words.key(f"{first[0]} {second[0]}")
                for first, second in pairwise(found)
                if sentence[first.end() : second.start()] in (" ", "-") and _is_compound(first[0], second[0])
                if not sentence[: first.start()].endswith("-")  # "small-time merchants" are no "time merchants"
            )
        self.size = sum(len(sentence.split()) for sentence in sentences)
        self.names = words.names(list(sentences))
        self.marked = {words.key(term) for term in marked if _could_be_term(term)}
        self.defined = {words.key(t) for sentence in sentences for t in defined_terms(sentence) if _could_be_term(t)}

    def is_key(self, term: str) -> bool:
        count = self.counts[term]
        if " " in term:
            return count >= 2
        return count >= 3 and count / self.size >= KEYNESS * 10 ** (words.frequency(term) - 9)


def _is_compound(first: str, second: str) -> bool:
    modifies = words.is_noun(first) or words.frequency(first) < VERY_RARE or first.endswith("ing")
    inflected = first.lower() != words.lemma(first) and not first.endswith("ing")
    verb = "VERB" in words.readings(second) and second.endswith(("ed", "ing", "s"))
    plain = first.lower() not in words.FUNCTION_WORDS and min(len(first), len(second)) > 1
    return plain and modifies and words.is_noun(second) and not inflected and not verb


def _joins_everyday_words(word: str) -> bool:
    """Like 'cookbook' and 'headlight'."""
    halves = ((word[:at], word[at:]) for at in range(3, len(word) - 2))
    return any(all(words.readings(half) and words.is_everyday(half) for half in pair) for pair in halves)


def _could_be_term(term: str) -> bool:
    parts = words.tokens(term)
    if not 0 < len(parts) <= MAX_TERM_WORDS or len(parts) < len(term.split()) or len(term) < 3:
        return False
    if {parts[0].lower(), parts[-1].lower()} & words.FUNCTION_WORDS:
        return False
    if len(parts) == 1:
        return words.frequency(term) < VERY_COMMON and (words.is_noun(term) or "VERB" in words.readings(term))
    return words.is_noun(parts[-1])


@lru_cache(maxsize=4)
def _source(spans: tuple[Span, ...]) -> Vocabulary:
    prose = [span for span in spans if span.kind == "text"]
    return Vocabulary([span.text for span in prose], [term for span in prose for term in span.terms])


def _rate(term: str, written: str, lesson: Vocabulary, source: Vocabulary) -> bool | None:
    """True for a sure term, False for a possible one, None for an ordinary word."""
    parts = term.split()
    if all(part in lesson.names and (part in source.names or not source.counts[part]) for part in parts):
        return None
    if re.fullmatch(r"[A-Z][a-z]+ of (?:the )?[A-Z][a-z]+", written):
        return None  # A name, like "Bank of England".
    if words.is_acronym(written):
        return None if words.is_household(written) else True
    frequency, subject = min(map(words.frequency, parts)), source if source.size else lesson
    taught = term in lesson.defined or term in lesson.marked
    if term in source.marked or term in source.defined:
        unusual = frequency < UNCOMMON or (taught and source.is_key(term) and term in source.marked)
        if unusual or (term in source.marked and (len(parts) > 1 or source.is_key(term))):
            return None if words.is_household(written) else frequency < UNCOMMON or len(parts) > 1 or taught
    if taught and not words.is_household(written) and (subject.is_key(term) or frequency < UNCOMMON):
        return frequency < UNCOMMON or len(parts) > 1
    if len(parts) > 1:
        # A pair is a term of its own when its hardest word is not used apart from it.
        bound = lesson.counts[min(parts, key=words.frequency)] == lesson.counts[term]
        if not bound or written.istitle() or not subject.is_key(term):
            return None
        if frequency < UNCOMMON:
            return frequency < RARE and not any(part in lesson.names for part in parts)
        plain = any(words.is_household(part) or words.frequency(part) > VERY_COMMON for part in parts)
        return False if source.counts[term] >= SET_PHRASE and not plain else None
    acts = "VERB" in words.readings(term) and term not in lesson.things and term not in source.things
    if not words.is_noun(term) or acts or len(term) < 3 or frequency >= UNCOMMON:
        return None
    if source.is_key(term):
        return frequency < RARE and not words.is_familiar(term)
    if words.is_familiar(term):
        return None
    if source.size and _joins_everyday_words(term):
        return None
    if source.counts[term] and frequency < RARE:
        return frequency < VERY_RARE
    if lesson.counts[term] > 1 and frequency < (VERY_RARE if source.size else RARE):
        return True
    # A rare word that the dictionary knows and the lesson uses once is hard language, which is C2's business.
    unheard_of = frequency < VERY_RARE and not words.readings(term)
    return False if not source.size and (unheard_of or lesson.counts[term] > 1) else None


def _stands_out(sentence: str, names: set[str]) -> list[str]:
    """A word that hardly anybody knows, in a sentence that is otherwise plain, is there as a term."""
    rare = [word for word in words.content(sentence) if words.frequency(word) < RARE and word not in names]
    if len(rare) > 2 or find_idioms(sentence):
        return []
    return [
        w
        for w in rare
        if words.is_noun(w)
        and not _joins_everyday_words(w)
        and words.frequency(w) < (VERY_RARE if len(w) > 11 else EXOTIC)
    ]


def technical_terms(sentences: list[str], spans: Sequence[Span], marked: Sequence[str] = ()) -> list[Term]:
    """In order of first use. A word that only occurs inside a longer term is not a term of its own."""
    lesson, source = Vocabulary(sentences, marked), _source(tuple(spans))
    phrases = {*lesson.counts, *lesson.marked, *lesson.defined, *source.marked, *source.defined}
    terms: dict[str, Term] = {}
    for sentence in sentences:
        found, at, exotic = words.find_words(sentence), 0, _stands_out(sentence, lesson.names)
        while at < len(found):
            step = 1
            for length in range(min(MAX_TERM_WORDS, len(found) - at), 0, -1):
                written = sentence[found[at].start() : found[at + length - 1].end()]
                written = written.removesuffix("'s").removesuffix("’s")
                term = words.key(written)
                whole = term in phrases and written.replace("-", " ").count(" ") == length - 1 and "," not in written
                if whole and (sure := term in exotic or _rate(term, written, lesson, source)) is not None:
                    terms.setdefault(term, Term(written, sure))
                    step = length
                    break
            at += step
    return list(terms.values())


def in_topic(term: str, topic: str) -> bool:
    initials = "".join(word[0] for word in words.content(topic))
    return bool(find_term(term, topic)) or (words.is_acronym(term) and len(term) > 2 and term.lower() in initials)


def find_terms(text: str, spans: Sequence[Span], topic: str = "") -> list[str]:
    """The technical terms that a plain text uses, in order of first use, without the topic's own name."""
    sentences = [sentence for line in text.split("\n\n") for sentence in split_sentences(" ".join(line.split()))]
    return [term.text for term in technical_terms(sentences, spans) if not in_topic(term.text, topic)]
