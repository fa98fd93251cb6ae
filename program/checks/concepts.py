"""C4: the lesson says what the topic is, why it matters and how it works, and covers the points that were asked for."""

from collections.abc import Callable

from knowledge.embedding import Embedder
from program.checks import words
from program.checks.fitted import fitted
from program.checks.parts import ABSENT, Part, rate
from program.checks.passages import Passage, paragraphs, taught
from program.checks.subject import subject_of
from program.checks.text import LessonText
from program.proof.verifier import Verifier
from signatures.checks import Finding
from signatures.patterns import Pattern

TRIES = 3
"""Passages that are shown to the model before a required point is called missing."""
NEAR = 0.25
"""A passage less similar than this to a required point is not about it."""
POINT = "Does the passage say anything about this point: {}?\nA. Yes\nB. No"
REQUIRED: dict[Part, tuple[Pattern, str, str]] = {
    "what": (Pattern.NO_WHAT, "No passage says what “{}” is.", "Define it in one plain sentence, early on."),
    "why": (
        Pattern.NO_WHY,
        "No passage says why “{}” matters.",
        "Say what it is good for, or what goes wrong without it.",
    ),
    "how": (Pattern.NO_HOW, "No passage says how “{}” works, in order.", "Give the steps from first to last."),
}


def best_scores(lesson: LessonText, topic: str, reader: Verifier) -> dict[Part, float]:
    """For each required part, the score of the passage that comes closest to it."""
    passages = paragraphs(lesson)
    return {part: max(rate(reader, passages, topic, part), default=ABSENT) for part in REQUIRED}


def missing_parts(lesson: LessonText, topic: str, reader: Verifier) -> list[Finding]:
    scores, subject = best_scores(lesson, topic, reader), subject_of(topic)
    return [
        Finding(reason=reason.format(subject), fix=fix, pattern=pattern, term=subject)
        for part, (pattern, reason, fix) in REQUIRED.items()
        if scores[part] <= fitted(part)
    ]


def missing_points(
    lesson: LessonText, points: list[str], affirms: Callable[[str, str], bool], embedder: Embedder
) -> list[Finding]:
    """`affirms` puts a yes-or-no question on a passage to a model."""
    fix = "Add a few sentences on this point."
    return [
        Finding(reason=f"No passage covers “{point}”.", fix=fix, pattern=Pattern.MISSING_POINT, term=point)
        for point in points
        if not _is_said(point, lesson)
        and not any(affirms(POINT.format(point), passage.text) for passage in _nearest(lesson, point, embedder))
    ]


def _is_said(point: str, lesson: LessonText) -> bool:
    """Whether one sentence has all the words of a point and says something more."""
    wanted = set(words.content(point))
    return bool(wanted) and any(wanted < set(words.content(sentence.text)) for sentence in taught(lesson))


def _nearest(lesson: LessonText, point: str, embedder: Embedder) -> list[Passage]:
    wanted = embedder.encode([point])[0]
    near = {p: max(embedder.encode([s.text for s in p.sentences]) @ wanted) for p in paragraphs(lesson)}
    return [passage for passage in sorted(near, key=lambda passage: -near[passage])[:TRIES] if near[passage] >= NEAR]
