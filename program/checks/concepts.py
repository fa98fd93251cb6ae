"""C4: the lesson says what the topic is, why it matters and how it works, and covers the points that were asked for."""

from collections.abc import Iterator

from knowledge.embedding import Embedder
from program.checks import words
from program.checks.asking import Question, Score
from program.checks.definitions import meaning, stated_meaning
from program.checks.fitted import fitted
from program.checks.passages import DATE, Passage, cases, flows, order, paragraphs, reasons, stakes, taught
from program.checks.subject import subject_of
from program.checks.text import LessonText
from signatures.checks import Finding
from signatures.patterns import Pattern

TRIES = 3
"""Passages that are shown to the model before a part is called missing."""
NEAR = 0.25
"""A passage less similar than this to a required point is not about it."""
SIGNS = 3.0
"""The most that the wording of a passage adds to the model's log-odds. It tips a close call and no more."""

Candidate = tuple[Passage, float]

WHAT = Question(
    "what",
    (
        "Does the passage say what is meant by “{subject}”?\n"
        "A. Yes, it defines or describes it\nB. No, it only mentions it, or talks about something else",
    ),
)
WHY = Question(
    "why",
    (
        "Does the passage tell the reader why {subject} is useful or important?\n"
        "A. Yes, it names a benefit or a consequence for people\nB. No, it only describes or explains",
        "Does the passage mention anything that {subject} helps people to do, or any effect that it has on their "
        "lives?\nA. Yes\nB. No, it only says what it is or how it works",
        "Does the passage give a reason to care about {subject}, such as a gain, a loss or a problem for people?\n"
        "A. Yes\nB. No",
    ),
)
HOW = Question(
    "how",
    (
        "Does the passage explain step by step how {subject} works?\n"
        "A. Yes, it says what happens first and what happens next\nB. No, it gives no such steps",
        "Does the passage describe a sequence, where one step or event of {subject} leads to the next?\n"
        "A. Yes, it says what happens first and what happens next\nB. No, it only gives separate facts",
    ),
)
POINT = Question("point", ("Does the passage say anything about this point: {subject}?\nA. Yes\nB. No",))
_MISSING = {
    WHAT: (Pattern.NO_WHAT, "No passage says what “{}” is.", "Define it in one plain sentence, early on."),
    WHY: (
        Pattern.NO_WHY,
        "No passage says why “{}” matters.",
        "Say what it is good for, or what goes wrong without it.",
    ),
    HOW: (Pattern.NO_HOW, "No passage says how “{}” works, in order.", "Give the steps from first to last."),
    POINT: (Pattern.MISSING_POINT, "No passage covers “{}”.", "Add a few sentences on this point."),
}


def _definitions(lesson: LessonText, subject: str) -> list[Passage]:
    """Short stretches around the sentences that name the subject, those that look like definitions first."""
    sentences = taught(lesson)
    names = sorted(set(words.content(subject)), key=lambda word: (words.frequency(word), word))

    def promise(at: int) -> float:
        text = sentences[at].text
        used = [name for name in names if name in words.content(text)]
        stated = sum(bool(stated_meaning(name, text)) + bool(meaning(name, text)) for name in (subject, *used))
        return stated + len(used) / max(len(names), 1) - at / len(sentences)

    found: list[Passage] = []
    for at in sorted(range(len(sentences)), key=promise, reverse=True):
        if not any(sentences[at] in passage.sentences for passage in found):
            near = sentences[max(at - 2, 0) : at + 3]
            found.append(Passage(tuple(sentence for sentence in near if sentence.section == sentences[at].section)))
    return found


def candidates(lesson: LessonText, topic: str) -> dict[Question, list[Candidate]]:
    """An example is the last place to look for the reason or the general steps, unless it tells dated events."""
    story = {s for case, _ in cases(lesson, topic)[:1] if not case.count(DATE) for s in case.sentences}

    def general_first(passages: list[Passage]) -> list[Passage]:
        return sorted(passages, key=lambda passage: story.issuperset(passage.sentences))[:TRIES]

    subject = subject_of(topic)
    return {
        WHAT: [(passage, SIGNS * _defines(passage, subject)) for passage in _definitions(lesson, subject)[:TRIES]],
        WHY: [(passage, SIGNS * min(stakes(passage) / 4, 1)) for passage in general_first(reasons(lesson))],
        HOW: [(passage, SIGNS * min(order(passage) / 4, 1)) for passage in general_first(flows(lesson))],
    }


def _defines(passage: Passage, subject: str) -> bool:
    parts = words.content(subject)
    names = (subject, " ".join(parts[-2:]), *(word for word in parts if not words.is_everyday(word)))
    return any(meaning(name, sentence.text) for name in names for sentence in passage.sentences)


def _is_said(point: str, lesson: LessonText) -> bool:
    """Whether one sentence has all the words of a point and says something more."""
    wanted = set(words.content(point))
    return bool(wanted) and any(wanted < set(words.content(sentence.text)) for sentence in taught(lesson))


def _nearest(lesson: LessonText, point: str, embedder: Embedder) -> Iterator[Candidate]:
    passages = paragraphs(lesson)
    wanted = embedder.encode([point])[0]
    closeness = [max(embedder.encode([s.text for s in passage.sentences]) @ wanted) for passage in passages]
    for near, passage in sorted(zip(closeness, passages, strict=True), key=lambda pair: -pair[0])[:TRIES]:
        if near >= NEAR:
            yield passage, 0.0


def check_concepts(
    lesson: LessonText, topic: str, must_cover: list[str], score: Score, embedder: Embedder
) -> list[Finding]:
    searches = [(question, subject_of(topic), passages) for question, passages in candidates(lesson, topic).items()]
    unsaid = [point for point in must_cover if not _is_said(point, lesson)]
    searches += [(POINT, point, list(_nearest(lesson, point, embedder))) for point in unsaid]
    findings = []
    for question, subject, passages in searches:
        limit = 0.0 if question is POINT else fitted(question.name)
        if not any(score(question, subject, p.text) + signs > limit for p, signs in passages):
            pattern, reason, fix = _MISSING[question]
            findings.append(Finding(reason=reason.format(subject), fix=fix, pattern=pattern, term=subject))
    return findings
