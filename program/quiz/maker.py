"""Writes a quiz from a lesson's proved statements, and keeps the questions whose key a solver confirms."""

from collections.abc import Sequence

import dspy

from knowledge.embedding import Embedder
from program.checks.text import parse_lesson
from program.markdown import render
from program.models.runner import Runner
from program.proof.prover import Prover
from program.quiz.demos import APPLY, RECALL, WRITING
from program.quiz.drafts import Rejected, build
from program.quiz.facts import Fact, list_facts, spread
from program.quiz.solver import Solver
from program.quiz.verdict import fault, malformed
from program.settings import Settings
from signatures.checks import Check, Finding
from signatures.events import Progress
from signatures.lesson import Brief, Lesson
from signatures.quiz import Question
from signatures.quizzing import QuestionTask, WriteQuestions

ROUNDS = 4
SPARE_RECALL, SPARE_APPLIED = 2, 1
RETRY_TEMPERATURE = 0.7


class QuizMaker(dspy.Module):
    def __init__(self, settings: Settings, prover: Prover, embedder: Embedder) -> None:
        super().__init__()
        self.size, self.prover, self.embedder = settings.quiz_questions, prover, embedder
        self.solver = Solver(prover, embedder)
        self.write = dspy.Predict(WriteQuestions)
        self.write.demos = list(WRITING)

    def forward(self, lesson: Lesson, brief: Brief, runner: Runner, keep: Sequence[Question] = ()) -> list[Question]:
        text, facts = render(lesson), list_facts(lesson)
        plan = [(fact, n < 2) for n, fact in enumerate(spread(facts, [], brief.topic, self.embedder, self.size + 3))]
        tasks = [QuestionTask(id=str(n), job=APPLY if a else RECALL, fact=f.text) for n, (f, a) in enumerate(plan)]
        drafts = []
        for reply in runner.ask("quiz", self.write, tasks, optional=True, topic=brief.topic, reader=brief.audience):
            try:
                drafts.append(build(reply, *plan[int(reply.id)], self.prover))
            except Rejected:
                continue
        return [q for q, f in zip(drafts, self.faults(text, drafts, runner), strict=True) if not f][: self.size]

    def check(self, lesson_text: str, questions: list[Question], runner: Runner) -> Check:
        """Judges the keys of anybody's questions. The style rules bind only our own."""
        lesson, findings = parse_lesson(lesson_text), []
        for number, finding in enumerate(self.faults(lesson_text, questions, runner), 1):
            if finding:
                found = lesson.locate(finding.quote)
                finding.quote, finding.line = (finding.quote, found.line) if found else ("", None)
                finding.reason = f"Question {number}: {finding.reason}"
                findings.append(finding)
        return Check.of("QUIZ", findings, f"{len(questions) - len(findings)} of {len(questions)} keys confirmed.")

    def faults(self, text: str, questions: list[Question], runner: Runner) -> list[Finding | None]:
        if not parse_lesson(text).sentences:
            return [Finding(reason="The lesson has no text to answer from.", fix="Give the lesson.") for _ in questions]
        problems = [malformed(question) for question in questions]
        sound = [question for question, problem in zip(questions, problems, strict=True) if not problem]
        solutions = iter(self.solver(lesson=text, questions=sound, runner=runner))
        return [Finding(reason=p, fix="Correct the question.") if p else fault(next(solutions)) for p in problems]
