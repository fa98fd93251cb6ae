"""Weighs whether an uncited sentence makes a claim that the sources do not."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from program.checks.idioms import find_idioms
from program.proof.doubts import Doubt
from program.proof.numbers import find_numbers, is_rounded, values
from program.proof.passages import Match, Passages
from program.proof.roles import Role
from program.proof.rules import Fault, names
from program.proof.verifier import Scores
from program.proof.words import CODE, FUNCTION_WORDS, commonness, content, stem, tokens, word_set
from signatures.patterns import Pattern

_NUMBERING = re.compile(
    r"\b(?:step|stage|part|passage|chapter|figure|table|section|page|line)s? \d+(?:(?:,| and| to) \d+)*", re.IGNORECASE
)
_SIMILE = re.compile(r", like [\w ]+,")
# Words that tie a text together, or speak of its sources, bring no news of the topic.
_NO_NEWS = FUNCTION_WORDS | word_set(
    """additionally furthermore moreover finally overall summary summarize summarise conclusion note noting worth please
    remember according based provided given mention mentions mentioned passage passages source sources text lesson"""
)
_EXPLAINS = re.compile(r"\b(?:because|caus\w+|due to|mainly|mostly|usually|generally|typically)\b", re.IGNORECASE)


class Novelty(NamedTuple):
    sentence: str
    words: list[str]
    """Those that neither the sources nor the rest of the lesson use."""
    own: int
    """How many others the sources lack, but the lesson uses elsewhere."""
    numbers: list[str]
    names: list[str]

    @property
    def worth_testing(self) -> bool:
        return len(self.words) > 1 or bool(self.numbers or self.names)


def find_novelty(sentence: str, match: Match, lesson: Counter[str], passages: Passages) -> Novelty:
    """`lesson` counts the sentences that hold each stem.

    A word that the lesson keeps using is its own plain name for something. A word that comes once brings news.
    """
    plain = _NUMBERING.sub(" ", CODE.sub(" ", _SIMILE.sub("", sentence)))
    for idiom in find_idioms(sentence):
        plain = plain.replace(idiom, " ")
    own = [word for word in tokens(plain) if word.isalpha() and word not in _NO_NEWS]
    new = {stem(word): word for word in own if stem(word) not in passages.counts}
    close = {round(value, 0) for value in values(match.premise)}  # 55 for 55.3
    numbers = [
        number.text
        for number in find_numbers(plain)
        if not (number.in_words and number.value <= 10) and number.value not in {*passages.values, 0, 1, 100}
        if not is_rounded(number, plain, passages.values) and number.value not in close
    ]
    words = [word for root, word in new.items() if lesson[root] < 2]
    named = [name for name in names(plain, openers=False) if stem(name.casefold()) in new]
    return Novelty(sentence, words, len(new) - len(words), numbers, named)


def doubt_new(novelty: Novelty, role: Role, match: Match, margin: float, state: Scores, told: float) -> Doubt:
    """`margin` is the log-odds that the closest passages entail it, and `told` its score as a part of a case."""
    stems, new = content(novelty.sentence), set(map(stem, novelty.words))
    size = len(set(stems)) + 2
    run = max((len(list(group)) for is_new, group in groupby(stems, new.__contains__) if is_new), default=0)
    signs = {
        "new words, weighted by rarity": min(sum(min(1, max(0, 6 - commonness(w)) / 2) for w in novelty.words) / 3, 1),
        "new words in a row": min(run / 4, 1),
        "bookish new words": min(sum(commonness(word) < 3.3 for word in novelty.words) / 6, 1),
        "share of new words": len(new) / size,
        "share of the lesson's own words": novelty.own / size,
        "share of words outside the closest passages": len(set(stems) - set(content(match.premise))) / size,
        "new number": float(bool(novelty.numbers)),
        "works a case with its own numbers": min(max(told, 0.0), 2.0),
        "new name": float(bool(novelty.names)),
        # No passage entails a number that it lacks, whatever the verifier thinks.
        "entailment": max(-9.0, min(margin, -6.0 if novelty.numbers else 6.0)) / 6,
        "on the topic": match.similarity,
        "explains a word": float(role == "gloss"),
        "gives a cause or a rule": float(bool(_EXPLAINS.search(novelty.sentence))),
        "speaks of the learner": float(bool({"you", "we"} & set(tokens(novelty.sentence)))),
    }
    news = ", ".join(f"'{word}'" for word in (novelty.numbers + novelty.names or novelty.words)[:4])
    fault = Fault(Pattern.ADDED_CLAIM, f"The sources do not say this, and never mention {news}.")
    return Doubt("new claim", signs, fault, match.closest, state)


def count_stems(sentences: Sequence[str]) -> Counter[str]:
    """Repeating a sentence does not make its words familiar."""
    return Counter(word for sentence in set(sentences) for word in set(content(sentence)))
