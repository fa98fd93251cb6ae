"""Marks a wording statement by statement and check by check. It never sees a lesson's overall verdict."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import fmean

from knowledge.sentences import split_sentences
from optimize.tasks import Exercise
from program.checks import words
from program.checks.definitions import meaning
from program.checks.jargon import unclear
from program.checks.language import hard_sentence
from program.checks.standalone import check_standalone
from program.checks.terms import find_terms
from program.checks.text import parse_lesson
from program.models.runner import Runner
from program.studio import Studio
from program.writing import jobs
from program.writing.screen import SURE
from program.writing.slots import Slot
from program.writing.survey import mentions
from program.writing.wording import Writer
from signatures.checks import Case, Finding
from signatures.patterns import Pattern

PROVED, PLAIN, TERMS, KEPT = "C1 proved", "C2 plain", "C3 terms explained", "C4 content kept"
EXAMPLE, ALONE, OWN_WORDS, ON_TASK = "C5 example worked", "C6 standalone", "Own words", "On task"
LEAVES = {PROVED: 0.25, PLAIN: 0.5, TERMS: 0.5, KEPT: 0.0, EXAMPLE: 0.5, ALONE: 0.5, OWN_WORDS: 0.0, ON_TASK: 0.5}
"""The share of its score that a fault leaves a statement. Saying less and copying pass most checks, so get none."""
KEEP_SHARE = 0.5
SUMMARY_SHARE = 0.25
"""The share of a passage's words that must be kept by a job that picks from it."""


@dataclass(frozen=True)
class Fault:
    check: str
    reason: str
    pattern: Pattern | None = None

    @classmethod
    def of(cls, check: str, finding: Finding) -> "Fault":
        return cls(check, f"{finding.reason} {finding.fix}", finding.pattern)


@dataclass(frozen=True)
class Marks:
    reply: str
    score: float
    checks: dict[str, float]
    """For each check that applies, the share of the reply's statements that pass it."""
    feedback: str


class Metric:
    def __init__(self, studio: Studio, runner: Runner, recurring: Mapping[Pattern, int]) -> None:
        self.studio, self.runner, self.recurring = studio, runner, recurring

    def __call__(self, exercise: Exercise, reply: str) -> Marks:
        writer, slot = exercise.writer, exercise.slot
        assert slot.job is not None
        answer = slot.job.answer(reply)
        text = " ".join(answer.split())
        whole = list(self._reply_faults(exercise, text))
        if slot.job in jobs.POOLED:
            statements = [(line, line.offers[0]) for line in writer.spread(slot, answer) if line.offers]
        else:
            statements = [(slot, text)]
        faults = [[*whole, *self._faults(writer, *statement)] for statement in statements] or [whole]
        checks = [check for check in LEAVES if check != EXAMPLE or slot.job is jobs.STORY]
        return Marks(
            reply=reply,
            score=fmean(map(self._score, faults)),
            checks={check: fmean(all(fault.check != check for fault in found) for found in faults) for check in checks},
            feedback=" ".join(dict.fromkeys(self._explain(fault) for found in faults for fault in found)),
        )

    def _score(self, faults: list[Fault]) -> float:
        """A fault of the pattern that recurs most counts twice."""
        score, most = 1.0, max(self.recurring.values(), default=1)
        for check in {fault.check for fault in faults}:
            count = max(self._count(fault) for fault in faults if fault.check == check)
            score *= LEAVES[check] ** (1 + count / most)
        return score

    def _count(self, fault: Fault) -> int:
        return self.recurring.get(fault.pattern, 0) if fault.pattern else 0

    def _explain(self, fault: Fault) -> str:
        recurs = (
            f" This fault recurs in past runs: {fault.pattern.advice}" if fault.pattern and self._count(fault) else ""
        )
        return f"{fault.check} fails: {fault.reason}{recurs}"

    def _reply_faults(self, exercise: Exercise, text: str) -> Iterator[Fault]:
        if _says_less(exercise, text):
            yield Fault(KEPT, "It leaves out too much. Say all that was asked for.")
        elif exercise.slot.job is jobs.STORY:
            case = Case(text=f"## A worked example\n\n{text}", topic=exercise.topic, only=("C5",))
            for check in self.studio.evaluator(case=case, runner=self.runner).failed:
                yield Fault.of(EXAMPLE, check.findings[0])

    def _faults(self, writer: Writer, slot: Slot, text: str) -> Iterator[Fault]:
        survey, prover, topic = writer.survey, self.studio.prover, writer.brief.topic
        if slot.spans:
            (proof,) = prover.prove([(text, survey.sources.evidence(slot.spans))])
            if proof.score < SURE:
                reason = proof.reason or "It does not clearly follow from the text."
                yield Fault(PROVED, reason, proof.pattern or Pattern.ADDED_CLAIM)
        elif claim := prover.unsupported([text], slot.kind, survey.spans)[0]:
            yield Fault.of(PROVED, claim)
        for sentence in split_sentences(text):
            if hard := hard_sentence(sentence, writer.excused, writer.brief.audience):
                yield Fault.of(PLAIN, hard)
        yield from _term_faults(writer, slot, text)
        for finding in check_standalone(parse_lesson(text), topic):
            # One statement is no whole lesson: it may point back to the one before it, or on to its code.
            if finding.pattern is Pattern.OUTSIDE_REFERENCE:
                yield Fault.of(ALONE, finding)
        if writer.copies(text) or mentions(text, writer.plainer(slot.about)):
            yield Fault(OWN_WORDS, "It copies the text. Say it in another order.", Pattern.COPIED)
        if fault := writer.plain_fault(replace(slot, fix=""), text):
            yield Fault(ON_TASK, fault.reason, fault.pattern)


def _says_less(exercise: Exercise, text: str) -> bool:
    slot, said = exercise.slot, set(words.content(exercise.writer.plainer(text)))
    assert slot.job is not None
    if not slot.spans:
        return len(said) < KEEP_SHARE * min(
            len(set(words.content(slot.job.answer(shown)))) for _, shown in slot.job.demos
        )
    # Hard words are meant to be replaced, so only the others must still be there.
    given = set(words.content(exercise.part.text))
    wanted = given - set(words.content(exercise.part.replace))
    share = SUMMARY_SHARE if slot.job in (*jobs.POOLED, jobs.SUM_UP) else KEEP_SHARE
    return len(said & wanted) < share * len(wanted) or len(said) < share * len(given)


def _term_faults(writer: Writer, slot: Slot, text: str) -> Iterator[Fault]:
    known = " ".join([*writer.excused, slot.about, slot.term])
    for term in find_terms(text, writer.survey.spans, writer.brief.topic):
        if not mentions(term, known):
            yield Fault(TERMS, f"It brings in the technical word “{term}”.", Pattern.UNDEFINED_TERM)
    if slot.kind in ("definition", "background"):
        first, second, *_ = [*split_sentences(text), "", ""]
        gloss = meaning(slot.term, first, "", second)
        why = unclear(slot.term, gloss, set(words.content(" ".join(writer.excused)))) if gloss else "is missing"
        if why:
            yield Fault(TERMS, f"The explanation of “{slot.term}” {why}.", Pattern.UNCLEAR_DEFINITION)
