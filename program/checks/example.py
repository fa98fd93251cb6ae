"""C5: one specific case is worked from its start to its result."""

import numpy as np

from program.checks.fitted import fitted
from program.checks.parts import overall, rate, sentence_scores
from program.checks.passages import Passage, paragraphs
from program.checks.text import LessonText, Sentence
from program.proof.verifier import Verifier
from signatures.checks import Finding
from signatures.patterns import Pattern

BELONGS = 0.0
"""The score from which a sentence may be a part of a case."""
LESSER = 1.5
"""A stretch that scores this much under the best one is not the lesson's example."""
GAP = 6
"""Other sentences in a row, such as a list or a definition, that a case may hold."""


def cases(lesson: LessonText, topic: str, reader: Verifier) -> list[tuple[Passage, float]]:
    """The ending of each stretch that may tell a case, and how surely the stretch does. It may span paragraphs."""
    passages = paragraphs(lesson)
    sentences = [sentence for passage in passages for sentence in passage.sentences]
    scores = np.concatenate([[], *sentence_scores(reader, passages, topic, "case")])
    runs: list[slice] = []
    for at in np.flatnonzero(scores > BELONGS).tolist():
        goes_on = runs and at - runs[-1].stop <= GAP and sentences[at].section == sentences[runs[-1].start].section
        runs.append(slice(runs.pop().start if goes_on else at, at + 1))
    # A comment that closes the paragraph belongs to the ending.
    runs = [slice(run.start, run.stop + _closes_paragraph(sentences, run.stop)) for run in runs]
    told = [(Passage(tuple(sentences[run])), scores[run]) for run in runs]
    return [(passage.ending(), overall(passage, own, "case")) for passage, own in told]


def _closes_paragraph(sentences: list[Sentence], at: int) -> bool:
    return [sentence.block for sentence in sentences[at : at + 2]].count(sentences[at - 1].block) == 1


def check_example(lesson: LessonText, topic: str, reader: Verifier) -> list[Finding]:
    found = sorted(cases(lesson, topic, reader), key=lambda case: -case[1])
    # The end of an analogy does not finish the example.
    told = [passage for passage, score in found if score > max(fitted("case"), found[0][1] - LESSER)]
    if not told:
        reason = "No passage follows one specific case from its start to its result."
        fix = "Add one case with a particular person, thing or numbers, and say how it turns out."
        return [Finding(reason=reason, fix=fix, pattern=Pattern.NO_EXAMPLE)]
    if max(rate(reader, told, topic, "finished")) > fitted("finished"):
        return []
    reason, fix = "The example stops here, before its result.", "Work it through and say how it turns out."
    end = told[0].sentences[-1]
    return [Finding(quote=end.text, line=end.line, reason=reason, fix=fix, pattern=Pattern.UNFINISHED_EXAMPLE)]
