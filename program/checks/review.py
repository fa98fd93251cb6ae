"""A capable model's review of the whole lesson: what it is shown, and how much of its word counts."""

from program.checks import words
from program.checks.passages import Passage, taught
from program.checks.text import LessonText
from program.rubric import PASSES_WHEN
from signatures.checks import NAMES, Case, Check, Finding
from signatures.judging import Doubt, ReviewedCheck, ReviewTask
from signatures.patterns import Pattern

SOURCE_WORDS = 8_000
HARD = (Pattern.CHANGED_NUMBER, Pattern.WRONG_ARITHMETIC, Pattern.BAD_CITATION, Pattern.CHANGED_NAME)
# Only these checks can fail for something that is missing, which cannot be quoted.
ABSENCES = ("C4", "C5", "C6")
# A review's finding takes the first pattern of its check whose sign is in the reason, or else the last.
_PATTERNS = {
    "C1": {"number": Pattern.CHANGED_NUMBER, "contradict": Pattern.CONTRADICTED, "": Pattern.ADDED_CLAIM},
    "C2": {"idiom": Pattern.IDIOM, "long": Pattern.LONG_SENTENCE, "": Pattern.HARD_WORDS},
    "C3": {"before": Pattern.LATE_DEFINITION, "circular": Pattern.UNCLEAR_DEFINITION, "": Pattern.UNDEFINED_TERM},
    "C4": {"why": Pattern.NO_WHY, "cover": Pattern.MISSING_POINT, "what": Pattern.NO_WHAT, "": Pattern.NO_HOW},
    "C5": {"result": Pattern.UNFINISHED_EXAMPLE, "": Pattern.NO_EXAMPLE},
    "C6": {"step": Pattern.MISSING_STEP, "unclear": Pattern.UNCLEAR_REFERENCE, "": Pattern.OUTSIDE_REFERENCE},
}


def doubts(accuracy: Check) -> list[Finding]:
    """What entailment left open. Code's findings on numbers, names and citations are not put to the model."""
    return [finding for finding in accuracy.findings if finding.pattern not in HARD]


def review_task(lesson: LessonText, accuracy: Check) -> ReviewTask:
    open_ones = [Doubt(number=n, statement=f.quote, evidence=f.evidence) for n, f in enumerate(doubts(accuracy), 1)]
    return ReviewTask(id="review", lesson=Passage(tuple(taught(lesson))).text, doubts=open_ones)


def review_context(case: Case, lesson: LessonText, topic: str) -> dict[str, object]:
    return {
        "rubric": "\n".join(f"{id} {NAMES[id]}: {rule}" for id, rule in PASSES_WHEN.items()),
        "reader": case.audience,
        "topic": topic,
        "must_cover": case.must_cover,
        "sources": _sources(case, lesson) if "C1" in case.only else "",
    }


def _sources(case: Case, lesson: LessonText) -> str:
    """All of the sources if they fit; otherwise what is cited, then what shares most words with the lesson."""
    cited = {cite.span for statement in case.statements for cite in statement.cites}
    used = {word for word in words.content(lesson.plain) if words.frequency(word) < 5}
    spans = [span for span in case.spans if span.is_evidence]
    room, kept = SOURCE_WORDS, set()
    for span in sorted(
        spans, key=lambda span: (span.id not in cited, -len(used.intersection(words.content(span.text))))
    ):
        if (room := room - len(span.text.split())) < 0:
            break
        kept.add(span)
    return "\n".join(span.text for span in spans if span in kept)


def settle(accuracy: Check, supported: list[int]) -> tuple[Check, list[Finding]]:
    """C1 without the doubts that the review found supported, and those doubts."""
    settled = [finding for number, finding in enumerate(doubts(accuracy), 1) if number in supported]
    if not settled:
        return accuracy, []
    findings = [finding for finding in accuracy.findings if finding not in settled]
    quotes = {finding.quote for finding in settled}
    changes = {
        "findings": findings,
        "status": "FAIL" if findings else "PASS",
        "unproved": [text for text in accuracy.unproved if text not in quotes],
        "note": f"{accuracy.note} The evaluator model found {len(settled)} more supported by the sources.".strip(),
    }
    return accuracy.model_copy(update=changes), settled


def merge(check: Check, reviewed: ReviewedCheck, lesson: LessonText) -> Check:
    """Adds the review's findings to code's. A model can invent a quote; only words on the page count."""
    if check.status == "NOT_RUN":
        return check
    findings, invented = list(check.findings), 0
    for found in reviewed.findings if reviewed.status == "FAIL" else []:
        place = lesson.locate(found.quote)
        if not place and (found.quote.strip() or check.id not in ABSENCES):
            invented += 1
        elif not place or all(place.text != finding.quote for finding in check.findings):
            pattern = next(pattern for sign, pattern in _PATTERNS[check.id].items() if sign in found.reason.lower())
            quote = "" if not place else found.quote if found.quote in place.text else place.text
            line = place.line if place else None
            findings.append(Finding(quote=quote, line=line, reason=found.reason, fix=found.fix, pattern=pattern))
    dropped = (
        f" {invented} of the review's findings quoted nothing in the lesson and did not count." if invented else ""
    )
    status = "FAIL" if findings else "PASS"
    changes = {
        "findings": findings,
        "status": status,
        "review": reviewed.status,
        "note": (check.note + dropped).strip(),
    }
    return check.model_copy(update=changes)
