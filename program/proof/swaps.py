"""Finds two terms that may have changed places. Entailment alone often lets that pass."""

import re
from collections import Counter
from itertools import combinations
from typing import NamedTuple

from program.proof.words import FUNCTION_WORDS, WORD, stem

_LONGEST_TERM = 3
_LONGEST_STATEMENT = 80


class Swap(NamedTuple):
    text: str
    """The statement with the two terms exchanged."""
    first: str
    second: str
    gain: float
    """How much better its word order then matches the evidence."""


def _stems(text: str) -> list[str]:
    return [stem(word.casefold()) for word in WORD.findall(text)]


def _neighbours(stems: list[str]) -> Counter[tuple[str, str]]:
    """Ordered pairs of nearby words. Articles are left out, since rewrites add and drop them freely."""
    stems = [word for word in stems if word not in ("a", "an", "the")]
    return Counter(pair for gap in (1, 1, 2, 3) for pair in zip(stems, stems[gap:], strict=False))


def best_swap(statement: str, evidence: str) -> Swap | None:
    """The exchange of two of the evidence's terms that brings the statement closest to the evidence's word order."""
    words = list(WORD.finditer(statement))[:_LONGEST_STATEMENT]
    stems, known = _stems(statement)[:_LONGEST_STATEMENT], _stems(evidence)
    wanted, run = _neighbours(known), f" {' '.join(known)} "
    terms = [
        (start, end)
        for start in range(len(stems))
        for end in range(start + 1, min(start + _LONGEST_TERM, len(stems)) + 1)
        if f" {' '.join(stems[start:end])} " in run
        and not any(word[0].casefold() in FUNCTION_WORDS for word in words[start:end])
    ]
    now, best = (_neighbours(stems) & wanted).total(), None
    for (a, b), (c, d) in combinations(terms, 2):
        if c <= b or set(stems[a:b]) == set(stems[c:d]):
            continue
        gain = (_neighbours(stems[:a] + stems[c:d] + stems[b:c] + stems[a:b] + stems[d:]) & wanted).total() - now
        one, two, three, four = words[a].start(), words[b - 1].end(), words[c].start(), words[d - 1].end()
        first, between, second = statement[one:two], statement[two:three], statement[three:four]
        if gain > (best.gain if best else 0) and not re.fullmatch(r",? (?:and|or) (?:the |an? )?|, ", between):
            best = Swap(statement[:one] + second + between + first + statement[four:], first, second, gain)
    return best
