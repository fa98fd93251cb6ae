"""How likely it is that an uncited sentence makes a claim which the sources do not: a small logistic model."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from program.checks.idioms import find_idioms
from program.proof.numbers import find_numbers, is_rounded
from program.proof.passages import Match, Passages
from program.proof.roles import Role
from program.proof.rules import names
from program.proof.words import CODE, FUNCTION_WORDS, commonness, content, stem, tokens

FITTED = Path(__file__).with_name("novelty.json")
_NUMBERING = re.compile(
    r"\b(?:steps?|stages?|parts?|passages?|chapters?|figures?|tables?|sections?) \d+(?:(?:,| and| to) \d+)*", re.I
)
_POINTS_BACK = re.compile(r"(?:it|they|this|these)\b", re.IGNORECASE)
_EXPLAINS = re.compile(r"\b(?:because|caus\w+|due to|mainly|mostly|usually|generally|typically)\b", re.IGNORECASE)


class Novelty(NamedTuple):
    sentence: str
    words: list[str]
    """Those that neither the sources nor the rest of the lesson use."""
    particulars: list[str]
    """Names and numbers that the sources lack."""

    @property
    def worth_testing(self) -> bool:
        return len(self.words) > 1 or bool(self.particulars)


def find_novelty(sentence: str, lesson: Counter[str], passages: Passages) -> Novelty:
    """`lesson` counts the sentences that hold each stem.

    A word that the lesson keeps using is its own plain name for something. A word that comes once brings news.
    """
    plain = _NUMBERING.sub(" ", CODE.sub(" ", sentence))
    for idiom in find_idioms(sentence):
        plain = plain.replace(idiom, " ")
    new = {
        stem(w): w for w in tokens(plain) if w not in FUNCTION_WORDS and stem(w) not in passages.counts and w.isalpha()
    }
    numbers = [
        number.text
        for number in find_numbers(plain)
        if not (number.in_words and number.value <= 10) and number.value not in {*passages.values, 0, 1, 100}
        if not is_rounded(number, plain, passages.values)
    ]
    named = [name for name in names(plain) if stem(name.casefold()) in new]
    return Novelty(sentence, [word for root, word in new.items() if lesson[root] < 2], numbers + named)


def features(novelty: Novelty, role: Role, match: Match, margin: float, passages: Passages) -> dict[str, float]:
    """`margin` is the verifier's log-odds that the closest passages entail the sentence."""
    words, said = set(content(novelty.sentence)), set(tokens(novelty.sentence))
    return {
        "new words, weighted by rarity": math.log1p(sum(min(1, max(0, 6 - commonness(w)) / 2) for w in novelty.words)),
        "share of new words": len(novelty.words) / (len(words) + 2),
        "share of words outside the closest passages": len(words - set(content(match.premise))) / (len(words) + 2),
        "words of the sources": math.log1p(len(words & passages.counts.keys())),
        "new name or number": float(bool(novelty.particulars)),
        "entailment": max(-6.0, min(margin, 6.0)) / 6,
        "similarity": match.similarity,
        "explains a word": float(role == "gloss"),
        "gives a cause or a rule": float(bool(_EXPLAINS.search(novelty.sentence))),
        "points back": float(bool(_POINTS_BACK.match(novelty.sentence))),
        "speaks of the learner": float(bool(said & {"you", "we"})),
    }


@cache
def fitted() -> dict[str, Any]:
    """Written by tests/benchmarks/fit_novelty.py."""
    return dict(json.loads(FITTED.read_text(encoding="utf-8")))


def is_new_claim(signs: dict[str, float]) -> bool:
    return bool(sum(fitted()["weights"][name] * value for name, value in signs.items()) > fitted()["threshold"])


def count_stems(sentences: Sequence[str]) -> Counter[str]:
    """Repeating a sentence does not make its words familiar."""
    return Counter(word for sentence in set(sentences) for word in set(content(sentence)))
