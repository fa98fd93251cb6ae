"""Writes a quiz from a lesson's proved statements, and keeps the questions whose key a solver confirms."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

import dspy

from knowledge.embedding import Embedder
from program.checks.text import parse_lesson, squash
from program.markdown import render
from program.models.runner import Runner
from program.proof.prover import Prover
from program.quiz.demos import APPLY, CASE_FORM, NAMES, QUESTION_FORM, RECALL, WRITING
from program.quiz.drafts import Drafter, Rejected
from program.quiz.facts import Fact, is_quizzable, list_facts, spread
from program.quiz.passages import asserts
from program.quiz.solver import Solver
from program.quiz.style import is_longest, repeats
from program.quiz.verdict import fault, malformed
from program.settings import Settings
from signatures.checks import Check, Finding
from signatures.events import Notice, Progress
from signatures.lesson import DEFAULT_AUDIENCE, Brief, Lesson
from signatures.quiz import Question
from signatures.quizzing import QuestionTask, WriteQuestions

ROUNDS = 4
SPARES, APPLIED_DRAFTS, FIRST_GAPS = 2, 2, 2
RETRY_TEMPERATURE = 0.7
REPLY_TOKENS = 160


@dataclass(frozen=True)
class Draft:
    question: Question
    fact: Fact


class QuizMaker(dspy.Module):
    def __init__(self, settings: Settings, prover: Prover, embedder: Embedder) -> None:
        super().__init__()
        self.size, self.prover, self.embedder = settings.quiz_questions, prover, embedder
        self.solver = Solver(prover, embedder)
        self.write = dspy.Predict(WriteQuestions)
        self.write.demos = list(WRITING)

    def forward(self, lesson: Lesson, brief: Brief, runner: Runner, keep: Sequence[Question] = ()) -> list[Question]:
        """Each question of `keep` stays as long as the lesson's proved statements still hold its evidence."""
        return Making(self, lesson, brief, runner, keep).quiz()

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

    def faults(
        self, text: str, questions: list[Question], runner: Runner, strict: bool = False
    ) -> list[Finding | None]:
        if not any(map(asserts, parse_lesson(text).sentences)):
            return [Finding(reason="The lesson has no text to answer from.", fix="Give the lesson.") for _ in questions]
        problems = [malformed(question) for question in questions]
        sound = [question for question, problem in zip(questions, problems, strict=True) if not problem]
        solutions = iter(self.solver(lesson=text, questions=sound, runner=runner))
        return [
            Finding(reason=p, fix="Correct the question.") if p else fault(next(solutions), strict) for p in problems
        ]


class Making:
    """One quiz on its way: rounds of writing, each for the questions that are still missing."""

    def __init__(
        self, maker: QuizMaker, lesson: Lesson, brief: Brief, runner: Runner, keep: Sequence[Question]
    ) -> None:
        self.maker, self.brief, self.runner = maker, brief, runner
        self.text, self.facts = render(lesson), list_facts(lesson)
        self.drafter = Drafter(
            maker.prover, f"{brief.topic} {self.text}", self.facts, brief.audience, runner.capable("quiz")
        )
        proved = squash(" ".join(statement.text for statement in lesson.statements if is_quizzable(statement)))
        self.kept = [question for question in keep if squash(question.evidence) in proved][: maker.size]
        self.room = maker.size - len(self.kept)
        self.wants_applied = self.room > 0
        self.passed: list[Draft] = []
        self.gapped: set[Fact] = set()
        self.tries: Counter[Fact] = Counter()

    @property
    def questions(self) -> list[Question]:
        return [*self.kept, *(draft.question for draft in self.passed)]

    @property
    def taken(self) -> list[Fact]:
        used = {question.evidence for question in self.questions}
        return [fact for fact in self.facts if fact.text in used]

    @property
    def lacks_applied(self) -> bool:
        return self.wants_applied and not any(question.applied for question in self.questions)

    @property
    def missing(self) -> int:
        """Not counting the place that is held for an applied question."""
        return max(self.room - len(self.passed) - self.lacks_applied, 0)

    def quiz(self) -> list[Question]:
        waiting: list[Draft] = []
        for number in range(1, ROUNDS + 1):
            if number == ROUNDS:  # the place held for an applied question goes to any other
                self.wants_applied = False
                waiting = self.solve(waiting)
            if self.missing or self.lacks_applied:
                waiting = self.solve(waiting + self.write(self.plan()))
            # Gaps cost no writing, but a quiz of nothing else is dull: only the last round takes any number.
            if number in (1, ROUNDS):
                self.solve(self.gaps(FIRST_GAPS if number == 1 else self.room + SPARES))
        applied = [draft for draft in self.passed if draft.question.applied][:1]
        if self.passed and not any(question.applied for question in self.questions):
            self.runner.emit(Notice(text="No quiz question that applies an idea to a new case passed its check."))
        chosen = [*applied, *(draft for draft in self.passed if draft not in applied)][: self.room]
        chosen.sort(key=lambda draft: (draft.question.applied, self.facts.index(draft.fact)))
        return [*self.kept, *(self.drafter.explain(draft.question, draft.fact) for draft in chosen)]

    def plan(self) -> list[tuple[Fact, bool]]:
        """The facts to ask about, and whether to apply each. A fact that failed comes back after the untried ones."""
        taken = self.taken
        cases = self.pick(
            APPLIED_DRAFTS * self.lacks_applied, taken, lambda fact: self.tries[fact] + (not fact.is_rule)
        )
        others = self.pick(self.missing and self.missing + SPARES, taken + cases, self.tries.__getitem__)
        return [(fact, fact in cases) for fact in cases + others]

    def pick(self, count: int, taken: list[Fact], tier: Callable[[Fact], int]) -> list[Fact]:
        free = [fact for fact in self.facts if fact not in taken]
        picked: list[Fact] = []
        for _, facts in groupby(sorted(free, key=tier), tier):
            picked += spread(list(facts), taken + picked, self.brief.topic, self.maker.embedder, count - len(picked))
        return picked

    def write(self, plan: list[tuple[Fact, bool]]) -> list[Draft]:
        asked = {str(n): fact for n, (fact, _) in enumerate(plan, self.tries.total())}
        tasks = {id: self.task(id, fact, applied) for id, (fact, applied) in zip(asked, plan, strict=True)}
        self.tries.update(asked.values())
        reader = "" if self.brief.audience == DEFAULT_AUDIENCE else self.brief.audience
        context = {"topic": self.brief.topic, "reader": reader}
        drafts = []
        for reply in self.runner.ask("quiz", self.maker.write, list(tasks.values()), None, optional=True, **context):
            fact = asked[reply.id]
            with suppress(Rejected):
                drafts.append(Draft(self.drafter.build(reply, fact, tasks[reply.id].job == APPLY), fact))
        return sorted(drafts, key=lambda draft: is_longest(draft.question))

    def gaps(self, most: int) -> list[Draft]:
        """Fill-the-gap questions on definitions that no question uses yet."""
        drafts: list[Draft] = []
        terms = {draft.fact.term.casefold() for draft in self.passed}
        for fact in self.pick(len(self.facts), self.taken, lambda fact: not fact.term) if self.missing else []:
            if fact.term and fact.term.casefold() not in terms and fact not in self.gapped and len(drafts) < most:
                self.gapped.add(fact)
                with suppress(Rejected):
                    drafts.append(Draft(self.drafter.gap(fact), fact))
        return drafts

    def task(self, id: str, fact: Fact, applied: bool) -> QuestionTask:
        return QuestionTask(
            id=id,
            job=APPLY if applied else RECALL,
            fact=fact.text,
            start=f"{NAMES[int(id) % len(NAMES)]} " if applied else "",
            form=CASE_FORM if applied else QUESTION_FORM,
            max_tokens=REPLY_TOKENS,
            temperature=RETRY_TEMPERATURE if self.tries[fact] else 0.0,
        )

    def solve(self, drafts: list[Draft]) -> list[Draft]:
        """Returns the spares. A capable model solves all in one request; a small one only as many as are needed."""
        while True:
            cases = [draft for draft in drafts if draft.question.applied][: self.lacks_applied]
            batch = cases + [draft for draft in drafts if draft not in cases][: self.missing]
            if not batch:
                return drafts
            batch = drafts if self.runner.capable("quiz") else batch
            self.confirm(batch)
            drafts = [draft for draft in drafts if draft not in batch]

    def confirm(self, drafts: list[Draft]) -> None:
        faults = self.maker.faults(self.text, [draft.question for draft in drafts], self.runner, strict=True)
        for draft, found in zip(drafts, faults, strict=True):
            if not found and not any(repeats(draft.question, other) for other in self.questions):
                self.passed.append(draft)
        size = self.maker.size
        self.runner.emit(Progress(label="Quiz questions", done=min(len(self.questions), size), total=size))
