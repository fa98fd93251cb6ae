"""C3: every necessary technical term is explained in plain words at, or right next to, its first use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from program.checks import words
from program.checks.audience import standard_for
from program.checks.definitions import describes_role, find_term, meaning
from program.checks.subject import subject_of
from program.checks.terms import UNCOMMON, Term, in_topic, technical_terms
from program.checks.text import LessonText, Sentence, parse_lesson
from signatures.checks import Finding
from signatures.lesson import DEFAULT_AUDIENCE
from signatures.patterns import Pattern
from signatures.sources import Span

NEXT_TO = 2
"""Sentences that may lie between a first use and its explanation."""
ANNOUNCED = 8
"""The same, for a term that is only announced, as in 'There are three parts: …'."""
DOUBTFUL_TERMS = 3
"""Words that may be ordinary vocabulary fail a lesson only when this many go unexplained."""
CLOSING = 0.8
_FURTHER = re.compile(
    r"\b(?:learn|read|find out) (?:more|about|how|up|on|the)\b|\b(?:explore|look up|look into)\b"
    r"|\bnext (?:lesson|time)\b",
    re.IGNORECASE,
)
_EMPTY = {"thing", "kind", "type", "sort", "process", "use", "make", "call", "way", "act", "part", "set", "get"}


@dataclass(frozen=True)
class Use:
    """How a lesson introduces one term."""

    term: Term
    places: list[int]
    """The sentences that use it."""
    glosses: dict[int, str]
    """The explaining words, by sentence."""


def lesson_terms(lesson: LessonText, spans: Sequence[Span]) -> list[Use]:
    sentences = _readable(lesson)
    texts = ["", *(sentence.text for sentence in sentences), ""]
    terms = technical_terms(texts[1:-1], spans, [term for sentence in sentences for term in sentence.terms])
    uses = []
    for term in terms:
        longer = [other.text for other in terms if other != term and find_term(term.text, other.text)]
        places, glosses = [], {}
        for at, sentence in enumerate(sentences):
            found = find_term(term.text, sentence.text)
            if not found:
                continue
            if len(found) > sum(len(find_term(other, sentence.text)) for other in longer):
                places.append(at)
            stressed = words.key(term.text) in map(words.key, sentence.terms)
            if stressed and words.key(sentence.text) == words.key(term.text):
                glosses[at] = texts[at + 2]  # A bold label is explained by what follows it.
                continue
            # To explain "chlorophyll" is to explain "chlorophyll molecule", and "index number" explains "index".
            rarest = min(words.tokens(term.text), key=words.frequency)
            for name in (term.text, *longer, *([rarest] if not words.is_everyday(rarest) else [])):
                gloss = meaning(name, sentence.text, texts[at], texts[at + 2])
                if gloss := gloss or describes_role(name, sentence.text, stressed):
                    glosses[at] = gloss
                    break
        if places:
            uses.append(Use(term, places, glosses))
    return uses


def excused_terms(lesson: LessonText, spans: Sequence[Span], topic: str) -> list[str]:
    """The words that C2 leaves to C3: the topic, what the lesson explains, and the subject's own terms."""
    uses = lesson_terms(lesson, spans)
    return [topic, *(use.term.text for use in uses if use.glosses or (spans and use.term.sure))]


def _readable(lesson: LessonText) -> list[Sentence]:
    """Without code, and without closing advice on what to study next: those terms are not this lesson's."""
    sentences = [sentence for sentence in lesson.sentences if sentence.kind != "code"]
    return [s for at, s in enumerate(sentences) if at < CLOSING * len(sentences) or not _FURTHER.search(s.text)]


def unclear(term: str, gloss: str, known: set[str]) -> str | None:
    """Why an explanation does not help, or None if it does. `known` holds words that the lesson explains."""
    own = {word[:5] for word in words.content(term)}
    new = [word for word in dict.fromkeys(words.content(gloss)) if word[:5] not in own and word not in _EMPTY]
    hard = [
        word for word in new if words.frequency(word) < UNCOMMON and word not in known and not words.is_familiar(word)
    ]
    if not new:
        return "only repeats the term"
    if len(hard) > len(new) / 2 or (len(hard) > 1 and len(hard) == len(new) / 2):
        return f"rests on other hard words ({', '.join(hard)})"
    return None


def _is_stray_acronym(term: str, topic: str) -> bool:
    """Like HTTP in 'HTTP redirects': neither the subject itself nor spelt out there."""
    rest = subject_of(topic).replace(term, "")
    return words.is_acronym(term) and bool(words.content(rest)) and not in_topic(term, rest)


def _fault(use: Use, sentences: list[Sentence], known: set[str], topic: str) -> Finding | None:
    term, first = use.term.text, use.places[0]
    clear = [at for at, gloss in use.glosses.items() if not unclear(term, gloss, known)]
    if in_topic(term, topic) and (clear or not _is_stray_acronym(term, topic)):
        return None  # The topic may be named before it is explained, and C4 asks what it is.
    at = first
    if clear:
        gap, same_section = clear[0] - first, sentences[clear[0]].section == sentences[first].section
        announced = same_section and gap <= ANNOUNCED and sum(place < clear[0] for place in use.places) == 1
        if gap <= NEXT_TO or announced:
            return None
        pattern, reason = Pattern.LATE_DEFINITION, f"is used here but explained only on line {sentences[clear[0]].line}"
        fix = f"Explain “{term}” here, or move its explanation before this sentence."
    elif use.glosses:
        at, gloss = next(iter(use.glosses.items()))
        pattern, reason = Pattern.UNCLEAR_DEFINITION, f"has an explanation that {unclear(term, gloss, known)}"
        fix = f"Say what “{term}” means in other, everyday words."
    else:
        pattern, reason = Pattern.UNDEFINED_TERM, "is never explained"
        fix = f"Say in plain words what “{term}” means here, or use an everyday word."
    where = sentences[at]
    return Finding(quote=where.text, line=where.line, reason=f"“{term}” {reason}.", fix=fix, pattern=pattern, term=term)


def unexplained(
    markdown: str, spans: Sequence[Span], topic: str = "", audience: str = DEFAULT_AUDIENCE
) -> list[Finding]:
    """C3's findings, in order of first use. Empty when the lesson passes."""
    lesson = parse_lesson(markdown)
    sentences, uses = _readable(lesson), lesson_terms(lesson, spans)
    known = set(words.content(topic)) | words.names([sentence.text for sentence in sentences])
    for use in uses:
        if any(not unclear(use.term.text, gloss, known) for gloss in use.glosses.values()):
            known.update(words.content(use.term.text))
    knows = standard_for(audience).knows
    faults = [
        (use.term.sure, finding)
        for use in uses
        if min(map(words.frequency, words.tokens(use.term.text))) < knows
        and (finding := _fault(use, sentences, known, topic))
    ]
    sure = any(sure or finding.pattern is Pattern.UNCLEAR_DEFINITION for sure, finding in faults)
    return [finding for _, finding in faults] if sure or len(faults) >= DOUBTFUL_TERMS else []
