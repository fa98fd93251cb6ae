"""The judge: six independent checks on any lesson. It gives no overall verdict."""

from collections.abc import Callable

import dspy

from knowledge.embedding import Embedder
from knowledge.language import is_english
from program.checks import review
from program.checks.asking import Answers
from program.checks.concepts import missing_parts, missing_points
from program.checks.example import check_example
from program.checks.jargon import excused_terms, unexplained
from program.checks.language import check_language
from program.checks.limits import read_lesson
from program.checks.standalone import check_standalone
from program.checks.subject import topic_of
from program.checks.text import LessonText, squash
from program.models.runner import Runner
from program.proof.accuracy import check_accuracy
from program.proof.prover import Prover
from program.proof.verifier import Verifier
from program.rubric import RUBRIC
from program.settings import Settings
from signatures.checks import SIX, Case, Check, Finding, Judgement
from signatures.errors import InputError
from signatures.judging import PassageTask, ReadPassage, ReviewLesson

FRAGMENT_WORDS = 15
"""Fewer words than this do not show which language a text is in."""


class Evaluator(dspy.Module):
    def __init__(self, settings: Settings, prover: Prover, embedder: Embedder) -> None:
        super().__init__()
        self.prover, self.embedder = prover, embedder
        self.read = dspy.Predict(ReadPassage)
        self.review = dspy.Predict(ReviewLesson)
        self.answers = Answers()

    def forward(self, case: Case, runner: Runner) -> Judgement:
        """Raises InputError for a text that cannot be judged, and ModelError when a model fails."""
        lesson, capable = read_lesson(case.text), runner.capable("evaluator")
        topic = case.topic or topic_of(lesson)
        checks = {id: Check.not_run(id, "Not asked for.") for id in SIX}
        proved: list[str] = []
        if is_english(lesson.plain) or (lesson.plain.isascii() and len(lesson.plain.split()) < FRAGMENT_WORDS):
            if "C1" in case.only:
                checks["C1"], proved = check_accuracy(case, lesson, self.prover, runner)
            for id, find in self._finders(case, lesson, topic, runner).items():
                if id in case.only:
                    # A capable model's review takes the place of these two.
                    checks[id] = Check.of(id, [] if capable and id in ("C4", "C5") else find())
        elif capable:
            note = "The lesson is not in English, so this rests on the evaluator model alone and nothing is proved."
            checks |= {id: Check.of(id, [], note) for id in case.only}
            if "C1" in case.only and not case.spans:
                checks["C1"] = Check.not_run("C1", "No sources were given.")
        else:
            raise InputError(
                "The lesson is not in English, and the built-in checks read only English. "
                "Name a capable model with --model, such as gemini/gemini-flash-lite-latest."
            )
        for check in checks.values():
            check.findings = [_placed(finding, case, lesson) for finding in check.findings]
        if capable and any(check.status != "NOT_RUN" for check in checks.values()):
            checks, proved = self._reviewed(checks, proved, case, lesson, topic, runner)
        return Judgement(checks=list(checks.values()), rubric=RUBRIC, proved=proved)

    def _finders(
        self, case: Case, lesson: LessonText, topic: str, runner: Runner
    ) -> dict[str, Callable[[], list[Finding]]]:
        def affirms(question: str, passage: str) -> bool:
            task = PassageTask(id="point", passage=passage, question=question)
            return bool(self.answers.ask(runner, self.read, task).answer == "A")

        def reader() -> Verifier:
            self.prover.reader.load(runner.emit)  # so that its one-time preparation is announced
            return self.prover.reader

        return {
            "C2": lambda: check_language(lesson, excused_terms(lesson, case.spans, topic), case.audience),
            "C3": lambda: unexplained(case.text, case.spans, topic, case.audience),
            "C4": lambda: [
                *missing_parts(lesson, topic, reader()),
                *missing_points(lesson, case.must_cover, affirms, self.embedder),
            ],
            "C5": lambda: check_example(lesson, topic, reader()),
            "C6": lambda: check_standalone(lesson, topic),
        }

    def _reviewed(
        self, checks: dict[str, Check], proved: list[str], case: Case, lesson: LessonText, topic: str, runner: Runner
    ) -> tuple[dict[str, Check], list[str]]:
        task = review.review_task(lesson, checks["C1"])
        result = self.answers.ask(runner, self.review, task, **review.review_context(case, lesson, topic))
        checks["C1"], settled = review.settle(checks["C1"], result.supported)
        for reviewed in result.checks:
            check = checks[reviewed.id] = review.merge(checks[reviewed.id], reviewed, lesson)
            check.findings = [_placed(finding, case, lesson) for finding in check.findings]
        cited = {statement.id for statement in case.statements if statement.cites}
        upheld = dict.fromkeys([*proved, *(finding.statement for finding in settled if finding.statement in cited)])
        faulted = {finding.statement for finding in checks["C1"].findings}
        proved = [id for id in upheld if id not in faulted]
        if cited and checks["C1"].proved is not None:
            checks["C1"].proved += len(proved) - len(upheld.keys() - {finding.statement for finding in settled})
        return checks, proved


def _placed(finding: Finding, case: Case, lesson: LessonText) -> Finding:
    """With its line and its statement. A quote that is not in the lesson is never shown as one."""
    sentence = lesson.locate(finding.quote)
    if not sentence:
        return finding if finding.quote in case.text else finding.model_copy(update={"quote": ""})
    wanted = squash(sentence.text)
    holders = sorted((s for s in case.statements if wanted in squash(s.text)), key=lambda s: len(s.text))
    statement = finding.statement or (holders[0].id if holders else "")
    return finding.model_copy(update={"line": finding.line or sentence.line, "statement": statement})
