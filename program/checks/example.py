"""C5: one specific case is worked from its start to its result."""

import re

from program.checks.asking import Question, Score
from program.checks.fitted import fitted
from program.checks.passages import Passage, cases
from program.checks.subject import subject_of
from program.checks.text import LessonText
from signatures.checks import Finding
from signatures.patterns import Pattern

TRIES = 3
ENDING = 3
MANY = 14
SIGNS = 4.0

SPECIFIC = Question(
    "specific",
    (
        "What is the passage?\nA. General explanation or instructions\nB. A comparison with something else\n"
        "C. The story of one specific case of {subject}\nD. A list of uses",
    ),
    good="C",
)
FINISHED = Question(
    "finished",
    (
        "Is the work in the passage finished by its last sentence?\n"
        "A. Yes, it is done and we see the result\nB. No, it has only been prepared and the result is still to come",
    ),
)
_NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")


def ending(case: Passage) -> float:
    """What the form of the ending adds to the model's log-odds: a case that is set up in numbers ends in one."""
    texts = [sentence.text for sentence in case.sentences]
    cut = max(len(texts) - ENDING, (len(texts) + 1) // 2)
    given, reached = (set(_NUMBER.findall(" ".join(part))) for part in (texts[:cut], texts[cut:]))
    if texts[-1].endswith("?") or (len(given) > 2 and not reached):
        return -SIGNS
    return SIGNS / 2 if reached - given else 0.0


def candidates(lesson: LessonText, topic: str) -> list[tuple[Passage, float]]:
    """Each with what its particular people, amounts and moments add to the model's log-odds."""
    return [(case, SIGNS * min(particulars / MANY, 1)) for case, particulars in cases(lesson, topic)[:TRIES]]


def check_example(lesson: LessonText, topic: str, score: Score) -> list[Finding]:
    subject, unfinished = subject_of(topic), []
    for case, signs in candidates(lesson, topic):
        if score(SPECIFIC, subject, case.text) + signs > fitted(SPECIFIC.name):
            if score(FINISHED, subject, case.text) + ending(case) > fitted(FINISHED.name):
                return []
            unfinished.append(case.sentences[-1])
    if unfinished:
        reason, fix = "The example stops here, before its result.", "Work it through and say how it turns out."
        end = unfinished[0]
        return [Finding(quote=end.text, line=end.line, reason=reason, fix=fix, pattern=Pattern.UNFINISHED_EXAMPLE)]
    reason = "No passage follows one specific case from its start to its result."
    fix = "Add one case with a particular person, thing or numbers, and say how it turns out."
    return [Finding(reason=reason, fix=fix, pattern=Pattern.NO_EXAMPLE)]
