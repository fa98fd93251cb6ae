"""Finds uncited sentences that the sources refute.

An entailment model calls many harmless sentences contradictions. So a contradiction counts only when one small
correction (a number, a term, an opposite, a 'not', an 'all') turns the sentence into one that the passage entails,
and no other passage entails the sentence as it stands.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from program.proof.numbers import find_numbers, is_rounded, values
from program.proof.passages import Match, Passages
from program.proof.qualifiers import HEDGES
from program.proof.rules import NEGATIONS, Fault
from program.proof.swaps import best_swap
from program.proof.words import FUNCTION_WORDS, commonness, content, opposites, tokens
from signatures.patterns import Pattern

if TYPE_CHECKING:
    from program.proof.prover import Prover

SURE = 0.9
_RELATED = 0.45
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
_TERM = re.compile(r"`[^`]+`|[^\W\d_]+")


class Correction(NamedTuple):
    text: str
    fault: Fault


def refute(
    sentences: Sequence[str], matches: Sequence[Match], passages: Passages, prover: "Prover"
) -> dict[str, tuple[Fault, str]]:
    """For each refuted sentence, what is wrong and the passage that shows it."""
    near = dict(zip(sentences, matches, strict=True))
    options = {
        (passage, sentence): corrections
        for sentence, match in near.items()
        for passage in match.passages[:_PASSAGES]
        if match.similarity >= _RELATED and _overlaps(sentence, passage)
        if (corrections := list(islice(_corrections(sentence, passage, passages), _CORRECTIONS)))
    }
    refuted: dict[str, tuple[Fault, str]] = {}
    for (passage, sentence), score in zip(options, prover.entail(list(options)), strict=True):
        if score[2] < SURE or sentence in refuted:
            continue
        corrections = options[passage, sentence]
        entailed = prover.entail([(passage, correction.text) for correction in corrections])[:, 0]
        others = [(other, sentence) for other in near[sentence].passages]
        if entailed.max() >= SURE and prover.entail(others)[:, 0].max() < SURE:
            refuted[sentence] = corrections[entailed.argmax()].fault, passage
    return refuted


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


def _polarity(sentence: str, passage: str) -> Iterator[Correction]:
    said, known = set(tokens(sentence)), set(tokens(passage))
    if found := _NOT.search(sentence):
        yield Correction(_put(sentence, *found.span(), ""), Fault(Pattern.NEGATION, "The source says the opposite."))
    elif known & NEGATIONS and len(set(content(sentence)) & set(content(passage))) >= max(
        2, len(set(content(sentence))) / 2
    ):
        yield Correction(f"It is not true that {sentence}", Fault(Pattern.NEGATION, "The source denies this."))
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
