"""Finds the lesson sentences that bear on a question. It never looks at the key."""

import math
import re
from collections import Counter
from itertools import chain

import numpy as np

from knowledge.embedding import Embedder
from program.checks.text import Sentence, parse_lesson
from program.quiz.wording import BLANK, claims, is_about_options, points_back, stems
from signatures.quiz import Question

_LONGEST_WORDS = 90
_OBJECTIVE = re.compile(r"(?:Describe|Discuss|Explain|Identify|Define|Summari[sz]e|Distinguish|Compare) .*[^.]$")


def asserts(sentence: Sentence) -> bool:
    """Questions and learning objectives echo a quiz's wording, and answer nothing. Background is not proved."""
    objective = sentence.item and _OBJECTIVE.match(sentence.text)
    return not (objective or sentence.background or sentence.text.endswith("?"))


class Passages:
    def __init__(self, lesson: str, embedder: Embedder) -> None:
        self.embedder = embedder
        found = [s for s in parse_lesson(lesson).sentences if asserts(s)]
        self.sentences = [" ".join(sentence.text.split()[:_LONGEST_WORDS]) for sentence in found]
        # A sentence that opens with "It", and a code block, mean little without the sentence before.
        self.units = [
            [n - 1, n] if n and (sentence.kind == "code" or points_back(sentence.text)) else [n]
            for n, sentence in enumerate(found)
        ]
        self.texts = [" ".join(self.sentences[n] for n in unit) for unit in self.units]
        self.words = [stems(text) for text in self.texts]
        self.counts = Counter(chain.from_iterable(self.words))

    def rank(self, question: Question) -> list[list[int]]:
        """For each option, and last for the stem alone, the units that say most about it, best first."""
        stem = BLANK.sub("", question.question)
        meaning = self.embedder.encode([stem, *claims(question)]) @ self.embedder.encode(self.texts).T
        asked = self._overlap(stems(stem))
        ranks = []
        for option, near in zip(question.options, meaning[1:], strict=True):
            if is_about_options(option):
                score = meaning[0] + 0.5 * asked
            else:
                score = near + 0.5 * asked + 0.4 * self._overlap(stems(option) - stems(stem))
            ranks.append(np.argsort(-score, kind="stable").tolist())
        return [*ranks, np.argsort(-(meaning[0] + 0.5 * asked), kind="stable").tolist()]

    def passage(self, ranks: list[list[int]], words: int) -> str:
        """Each ranking gives its best units in turn, until there are enough words. They are shown in lesson order."""
        chosen: set[int] = set()
        for units in zip(*ranks, strict=True):
            for unit in reversed(units):
                if sum(len(self.sentences[n].split()) for n in chosen) >= words:
                    break
                chosen.update(self.units[unit])
        return " ".join(dict.fromkeys(self.sentences[n] for n in sorted(chosen)))

    def premise(self, rank: list[int]) -> str:
        return " ".join(self.sentences[n] for n in sorted({n for unit in rank[:2] for n in self.units[unit]}))

    def _overlap(self, words: set[str]) -> np.ndarray:
        """The share of `words` in each unit, with rare words counting most."""
        weights = {word: math.log(1 + len(self.texts) / self.counts[word]) for word in words if word in self.counts}
        total = sum(weights.values()) + len(words - weights.keys()) or 1.0
        return np.array([sum(weights[word] for word in weights.keys() & held) / total for held in self.words])
