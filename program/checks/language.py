"""C2: short direct sentences, everyday words, no idioms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from program.checks import words
from program.checks.audience import Standard, standard_for
from program.checks.fitted import fitted
from program.checks.idioms import find_idioms
from program.checks.text import LessonText, Sentence
from signatures.checks import Finding
from signatures.lesson import DEFAULT_AUDIENCE
from signatures.patterns import Pattern

STRETCHES = {150: 1.0, 40: 0.5}
"""Text is rated in stretches, so a dense part cannot hide in an easy lesson. A short one must be twice as hard."""
LONG_RUN = 5
"""This many long sentences in a row fail, however plain their words."""
HARD_WORD = 3.7
# A sentence's effort, in the manner of the classic readability formulas. Only the limit on it is fitted.
EASY_WORD = 5.0
EASY_LENGTH = 12
PER_EXTRA_WORD = 0.2
PER_PERSON = -2.0
PER_BRACKET = 3.0
EXCUSED = 0.5
"""What is left of a word's cost if it is a name or a term. A text that is packed with those is hard too."""
_PERSON = re.compile(r"\b(?:i|you|your|we|our|us|they|them|their|he|she|people)\b", re.IGNORECASE)
_CLAUSE = re.compile(
    r"\b(?:which|who|whom|whose|where\w*|when|while|although|though|because|since|unless|if|that|as long as)\b", re.I
)


@dataclass(frozen=True)
class Reading:
    """What one sentence asks of its reader."""

    size: int
    longest: int
    """Words in the longest part, where semicolons and colons divide parts."""
    clauses: int
    effort: float
    hard: list[str]
    unfamiliar: int
    """Words that a child would not know, other than names and terms."""

    def tangled(self, standard: Standard) -> bool:
        """So long and nested that it fails a lesson on its own."""
        return self.longest + 3 * self.clauses > 2.2 * standard.longest and self.longest > 1.4 * standard.longest


def read(sentence: str, excused: set[str]) -> Reading:
    """`excused` holds the base forms of words that are not the writer's to change."""
    plain = words.mask(sentence)
    part = max(re.split(r"[;:] ", plain), key=lambda text: len(text.split()))
    unfamiliar = [word for word in words.tokens(sentence) if len(word) > 2 and not words.is_familiar(word)]
    counted = [word for word in unfamiliar if words.lemma(word) not in excused]
    longest = len(re.findall(r"\S*[\w#]\S*", part))
    effort = (
        sum(_cost(word) * (1 if word in counted else EXCUSED) for word in unfamiliar)
        + PER_EXTRA_WORD * max(longest - EASY_LENGTH, 0)
        + PER_PERSON * min(len(_PERSON.findall(plain)), 3)
        + PER_BRACKET * plain.count("(")
    )
    return Reading(
        size=max(len(plain.split()), 1),
        longest=longest,
        clauses=len(_CLAUSE.findall(part)),
        effort=effort,
        hard=list(dict.fromkeys(word for word in counted if words.frequency(word) < HARD_WORD)),
        unfamiliar=len(counted),
    )


def _cost(word: str) -> float:
    """Of a word that is not familiar: more if it is rare, and more if it has three syllables."""
    is_long = len(re.findall("[aeiouy]+", words.lemma(word).rstrip("e"))) > 2
    return 1 + min(max(EASY_WORD - words.frequency(word), 0), 2.5) + is_long


def _idiom(sentence: str, idiom: str) -> Finding:
    reason = f"“{idiom}” is a figure of speech, which a learner may read word by word."
    return Finding(quote=sentence, reason=reason, fix="Say it literally.", pattern=Pattern.IDIOM, term=idiom)


def _too_hard(sentence: str, reading: Reading, standard: Standard) -> Finding:
    if reading.longest > standard.longest or (not reading.hard and reading.longest > EASY_LENGTH):
        reason, fix = f"This sentence has {reading.size} words.", "Split it into short sentences with one idea each."
        pattern = Pattern.LONG_SENTENCE
    else:
        reason, fix, pattern = "This sentence is dense.", "Use everyday words.", Pattern.HARD_WORDS
    if reading.hard:
        reason += f" Uncommon words: {', '.join(reading.hard)}."
    return Finding(quote=sentence, reason=reason, fix=fix, pattern=pattern, term=", ".join(reading.hard))


def hard_sentence(sentence: str, excused: set[str], audience: str = DEFAULT_AUDIENCE) -> Finding | None:
    """What a writer should mend in one sentence. It is stricter than C2, which forgives a few such sentences."""
    standard = standard_for(audience)
    if not standard.idioms and (idioms := find_idioms(sentence)):
        return _idiom(sentence, idioms[0])
    reading = read(sentence, {word for term in excused for word in words.content(term)} | words.names([sentence]))
    dense = len(reading.hard) > 1 and reading.effort / reading.size > _limit(standard)
    return _too_hard(sentence, reading, standard) if dense or reading.longest > standard.longest else None


def _limit(standard: Standard) -> float:
    return fitted("difficulty") * standard.allowance


def stretches(readings: list[Reading]) -> Iterator[tuple[float, range]]:
    """The effort a word of each stretch of sentences. A text shorter than a stretch is one stretch."""
    for wanted, weight in STRETCHES.items():
        for start in range(len(readings)):
            end, size, effort = start, 0, 0.0
            while end < len(readings) and size < wanted:
                size, effort, end = size + readings[end].size, effort + readings[end].effort, end + 1
            if size < wanted and start:
                break
            yield weight * effort / size, range(start, end)


def readings_of(lesson: LessonText, terms: list[str]) -> list[Reading]:
    """`terms` are words that are C3's business: the lesson explains them, or should."""
    texts = [sentence.text for sentence in lesson.prose]
    excused = {word for term in terms for word in words.content(term)} | words.names(texts)
    return [read(text, excused) for text in texts]


def check_language(lesson: LessonText, terms: list[str], audience: str) -> list[Finding]:
    standard, readings = standard_for(audience), readings_of(lesson, terms)
    limit = _limit(standard)
    dense = {at for effort, run in stretches(readings) if effort > limit for at in run}
    for start in range(len(readings) - LONG_RUN + 1):
        if sum(reading.longest for reading in readings[start : start + LONG_RUN]) > LONG_RUN * 1.15 * standard.longest:
            dense.update(range(start, start + LONG_RUN))
    findings = []
    for at, (sentence, reading) in enumerate(zip(lesson.prose, readings, strict=True)):
        idioms = [] if standard.idioms else find_idioms(sentence.text)
        found = [_idiom(sentence.text, idiom) for idiom in idioms if not _is_literal(idiom, lesson)]
        # A short sentence that is dense only with the subject's own words cannot be made plainer.
        mendable = bool(reading.hard) or reading.unfamiliar > 3 or reading.longest > EASY_LENGTH + 3
        heavy = (mendable and reading.effort > limit * reading.size) or reading.longest > standard.longest
        if reading.tangled(standard) or (at in dense and heavy):
            found.append(_too_hard(sentence.text, reading, standard))
        findings += [_placed(finding, sentence) for finding in found]
    return findings


def _is_literal(idiom: str, lesson: LessonText) -> bool:
    """Where a lesson keeps speaking of a picture, to "get the picture" is just that."""
    last = words.content(idiom)[-1:]
    return bool(last) and words.is_noun(last[0]) and words.content(lesson.plain.replace(idiom, "")).count(last[0]) > 2


def _placed(finding: Finding, sentence: Sentence) -> Finding:
    return finding.model_copy(update={"line": sentence.line})
