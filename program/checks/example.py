"""C5: one specific case is worked from its start to its result."""

from program.checks.asking import Question, Score
from program.checks.fitted import fitted
from program.checks.passages import cases
from program.checks.subject import subject_of
from program.checks.text import LessonText
from signatures.checks import Finding
from signatures.patterns import Pattern

TRIES = 3

SPECIFIC = Question(
    "specific",
    "What is the passage?\nA. The story of one specific case of {subject}\nB. A comparison with something else\n"
    "C. General explanation or instructions\nD. A list of uses",
    "A",
)
FINISHED = Question(
    "finished",
    "How does the passage end?\nA. It gives the final result or answer\n"
    "B. It stops before the result: we never learn how it turns out",
    "A",
)


def check_example(lesson: LessonText, topic: str, score: Score) -> list[Finding]:
    subject, unfinished = subject_of(topic), []
    for case in cases(lesson, topic)[:TRIES]:
        if score(SPECIFIC, subject, case.text) > fitted(SPECIFIC.name):
            if score(FINISHED, subject, case.text) > fitted(FINISHED.name):
                return []
            unfinished.append(case.sentences[-1])
    if unfinished:
        reason, fix = "The example stops here, before its result.", "Work it through and say how it turns out."
        end = unfinished[0]
        return [Finding(quote=end.text, line=end.line, reason=reason, fix=fix, pattern=Pattern.UNFINISHED_EXAMPLE)]
    reason = "No passage follows one specific case from its start to its result."
    fix = "Add one case with a particular person, thing or numbers, and say how it turns out."
    return [Finding(reason=reason, fix=fix, pattern=Pattern.NO_EXAMPLE)]
