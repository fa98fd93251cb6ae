"""Weighs whether the sources refute an uncited sentence.

An entailment model calls many harmless sentences contradictions. So its word is weighed with other signs: whether
the passage still objects among its neighbours, whether another passage bears the sentence out, and whether one small
correction (a number, a term, an opposite, a 'not', an 'all') makes it follow.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from program.proof.doubts import Doubt
from program.proof.numbers import find_numbers, is_rounded, values
from program.proof.passages import Match, Passages
from program.proof.qualifiers import HEDGES
from program.proof.roles import Role
from program.proof.rules import NEGATIONS, Fault
from program.proof.swaps import best_swap
from program.proof.verifier import Pair, Scores, margin
from program.proof.words import FUNCTION_WORDS, commonness, content, opposites, tokens
from signatures.patterns import Pattern

if TYPE_CHECKING:
    from program.proof.prover import Prover

SURE = 0.9
_OBJECTS = 3.0
"""The log-odds of contradiction below which a sentence is not looked into."""
_RELATED = 0.45
# A story's events are its own, so one must nearly repeat a passage before it can be held to it.
_RELATED_STEP = 0.6
_PASSAGES = 3
_CORRECTIONS = 5
_EVERYDAY = 4.4

_WEAKER = {
    "all": "some",
    "every": "some",
    "any": "some",
    "always": "sometimes",
    "never": "sometimes",
    "completely": "partly",
}
_NOT = re.compile(r"\b(?:do|does|did)(?: not|n['’]t) |(?<=can)not\b|n['’]t\b| not\b(?! only| just)| never\b")
_OPINION = {"said", "argued", "believed", "claimed", "felt", "thought", "wanted"}
_UNIT = re.compile(r"\b(?:second|minute|hour|day|week|month|year|[a-z]*(?:metre|meter|gram|litre|liter|byte))s\b")
_TERM = re.compile(r"`[^`]+`|[^\W\d_]+")


class Correction(NamedTuple):
    text: str
    fault: Fault


def close_pairs(sentence: str, role: Role, match: Match) -> list[Pair]:
    """The passages that might refute a sentence, each paired with it."""
    near, least = list(match.passages.items())[:_PASSAGES], _RELATED_STEP if role == "step" else _RELATED
    return [(passage, sentence) for passage, alike in near if alike >= least and _overlaps(sentence, passage)]


def doubt_refuted(sentence: str, role: Role, match: Match, passages: Passages, prover: "Prover") -> Doubt | None:
    pairs = close_pairs(sentence, role, match)
    against = _contradiction(prover.verifier.log_odds(pairs))
    if not pairs or against.max() < _OBJECTS:
        return None
    passage = pairs[against.argmax()][0]
    together, *others = prover.verifier.log_odds([(text, sentence) for text in (match.premise, *match.passages)])
    if margin(np.array(others)).max() > 0:
        return None
    corrections = list(islice(_corrections(sentence, passage, passages), _CORRECTIONS))
    entailed = prover.entail([(passage, correction.text) for correction in corrections])[:, 0]
    said = set(tokens(sentence))
    mended = corrections[entailed.argmax()].fault if entailed.max(initial=0) >= SURE else None
    signs = {
        "it objects among its neighbours": max(-3.0, float(_contradiction(together))) / 4,
        "a small correction follows": float(bool(mended)),
        "the correction is a number": 2.0 * (mended is not None and mended.pattern is Pattern.CHANGED_NUMBER),
        "allows no exception": 2.0 * (bool(said & _WEAKER.keys()) and not said & NEGATIONS),
        "reports an opinion": 2.0 * bool(said & _OPINION),
        "denies something": float(bool(said & NEGATIONS)),
    }
    return Doubt("refuted", signs, mended or Fault(Pattern.CONTRADICTED, "The source says otherwise."), passage)


def _contradiction(scores: Scores) -> Scores:
    return margin(scores[..., ::-1])


def _overlaps(sentence: str, passage: str) -> bool:
    words = set(content(sentence))
    return len(words & set(content(passage))) >= max(1, len(words) / 4)


def _corrections(sentence: str, passage: str, passages: Passages) -> Iterator[Correction]:
    yield from _numbers(sentence, passage)
    yield from _polarity(sentence, passage)
    if (swap := best_swap(sentence, passage)) and swap.gain > 1:
        reason = f"'{swap.first}' and '{swap.second}' have changed places."
        yield Correction(swap.text, Fault(Pattern.SWAPPED_TERMS, reason))
    yield from _terms(sentence, passage, passages)


def _put(sentence: str, start: int, end: int, new: str) -> str:
    return sentence[:start] + new + sentence[end:]


def _numbers(sentence: str, passage: str) -> Iterator[Correction]:
    stated, known = values(sentence), values(passage)
    for wrong in find_numbers(sentence):
        if (wrong.in_words and wrong.value == 1) or is_rounded(wrong, sentence, known):
            continue
        others = {number.value: number for number in find_numbers(passage) if number.value not in stated}
        for right in sorted(others.values(), key=lambda number: abs(number.value - wrong.value))[:2]:
            fault = Fault(Pattern.CHANGED_NUMBER, f"The source gives {right.text}, not {wrong.text}.")
            yield Correction(_put(sentence, wrong.start, wrong.end, right.text), fault)
    for unit in _UNIT.finditer(sentence):
        for other in sorted({*_UNIT.findall(passage)} - {unit[0]}):
            fault = Fault(Pattern.CHANGED_NUMBER, f"The source gives {other}, not {unit[0]}.")
            yield Correction(_put(sentence, *unit.span(), other), fault)


def _polarity(sentence: str, passage: str) -> Iterator[Correction]:
    said, known = set(tokens(sentence)), set(tokens(passage))
    if found := _NOT.search(sentence):
        yield Correction(_put(sentence, *found.span(), ""), Fault(Pattern.NEGATION, "The source says the opposite."))
    for found in _TERM.finditer(sentence):
        word = found[0].lower()
        if word in _WEAKER and known & (HEDGES | NEGATIONS) and "not" not in said:
            fault = Fault(Pattern.DROPPED_QUALIFIER, f"'{found[0]}' goes further than the source does.")
            yield Correction(_put(sentence, *found.span(), _WEAKER[word]), fault)
        for other in opposites(word):
            fault = Fault(Pattern.CONTRADICTED, f"The source supports '{other}', not '{word}'.")
            yield Correction(_put(sentence, *found.span(), other), fault)


def _terms(sentence: str, passage: str, passages: Passages) -> Iterator[Correction]:
    """One name or technical term in the place of another."""
    for wrong in _special(sentence, passage):
        if passages.counts.keys() >= set(content(wrong[0])) or wrong[0].istitle():
            for right in {found[0]: found for found in _special(passage, sentence)}:
                fault = Fault(Pattern.SWAPPED_TERMS, f"The source says this of '{right}', not of '{wrong[0]}'.")
                yield Correction(_put(sentence, *wrong.span(), right), fault)


def _special(text: str, other: str) -> list[re.Match[str]]:
    """The names, code and rare words of a text that the other text lacks, the rarest first."""
    shared = set(content(other))
    found = [
        found
        for found in _TERM.finditer(text)
        if found[0].lower() not in FUNCTION_WORDS and not shared >= set(content(found[0]))
        if commonness(found[0]) < _EVERYDAY or found[0][0] == "`" or (found.start() and found[0][0].isupper())
    ]
    return sorted(found, key=lambda found: commonness(found[0]))
