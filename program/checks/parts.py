"""Rates what each sentence of a lesson does: say what the topic is, why it matters or how it works, or tell a case.

The entailment model reads a passage once. Linear weights, fitted by tests/benchmarks/fit_parts.py, turn its inner state
at each sentence into a score for each part. No heading and no give-away phrase is looked for.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from program.checks.passages import Passage
from program.checks.subject import subject_of
from program.proof import linear
from program.proof.verifier import Reading, Scores, Verifier

Part = Literal["what", "why", "how", "case", "finished"]
WEIGHTS = Path(__file__).with_name("parts.json")
ENOUGH = 22
"""A passage is as good as this many words of its best sentences, so that one stray remark is not enough."""
ABSENT = -2.0
"""The score of words that a short passage lacks."""
ENDING = 3
"""The sentences that show whether a case has reached its result."""


@cache
def _fitted() -> dict[str, Any]:
    return dict(json.loads(WEIGHTS.read_text(encoding="utf-8")))


def reading(passage: Passage, topic: str) -> Reading:
    return passage.parts, f"This text explains {subject_of(topic)}."


def sentence_scores(reader: Verifier, passages: Sequence[Passage], topic: str, part: Part) -> list[Scores]:
    states = reader.states([reading(passage, topic) for passage in passages])
    return [np.nan_to_num(linear.apply(_fitted()[part], state), nan=ABSENT) for state in states]


def at_the_end(values: Scores) -> Scores:
    """The mean over the last sentences, in which each counts twice as much as the one before."""
    last = values[-ENDING:]
    return np.average(last, axis=0, weights=2 ** np.arange(len(last)))


def overall(passage: Passage, scores: Scores, part: Part) -> float:
    """A passage's score, from those of its sentences."""
    if part == "finished":
        return float(at_the_end(scores))
    by_word = np.repeat(scores, [len(sentence.text.split()) for sentence in passage.sentences])
    return float(np.sort([*by_word, *[ABSENT] * ENOUGH])[-ENOUGH:].mean())


def rate(reader: Verifier, passages: Sequence[Passage], topic: str, part: Part) -> list[float]:
    scores = sentence_scores(reader, passages, topic, part)
    return [overall(passage, own, part) for passage, own in zip(passages, scores, strict=True)]
