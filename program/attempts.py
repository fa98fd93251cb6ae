"""Write, judge, repair, choose and cut: from a first draft to the version that may ship."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from pydantic import BaseModel

from program import verdict
from program.checks.form import check_form
from program.markdown import render
from program.run import Run
from signatures.checks import Case
from signatures.errors import ModelError
from signatures.events import Judged
from signatures.lesson import Brief, Lesson, Statement
from signatures.runs import Attempt, Status
from signatures.sources import Span

if TYPE_CHECKING:
    from program.generator import Generator


class Version(BaseModel):
    """An attempt with the statements that it was made from."""

    lesson: Lesson
    attempt: Attempt
    cut: bool = False
    cut_issues: list[str] = []
    edited: bool = False

    @property
    def issues(self) -> list[str]:
        return self.cut_issues + verdict.check_issues(self.attempt)


class Attempts:
    def __init__(self, run: Run, brief: Brief, spans: list[Span]) -> None:
        self.run, self.brief, self.spans = run, brief, spans
        self.log: list[Attempt] = []
        run.record.attempts = self.log

    @property
    def generator(self) -> "Generator":
        return self.run.studio.generator_for(self.run.record.request.model)

    def improve(self, text: str, write: Callable[[], Lesson], before: Lesson | None = None) -> Version:
        """Write a draft, repair it while it fails, and give the best version with its unproved statements cut."""
        versions = [self._judge(self._write(text, write, before))]
        for _ in range(self.run.studio.settings.max_repairs):
            latest = versions[-1]
            if verdict.passed(latest.attempt) or not verdict.failed(latest.attempt):
                break
            repaired = self._repair(latest)
            if repaired.attempt.lesson == latest.attempt.lesson:
                self.run.notice("The repair changed nothing, so no more are tried.")
                break
            versions.append(self._judge(repaired))
        # Of equals, the latest.
        return self._cut(min(reversed(versions), key=lambda v: verdict.shortfall(v.lesson, v.attempt)))

    def judge_edit(self, markdown: str, lesson: Lesson, before: Lesson) -> Version:
        """A person's words are judged, but never repaired or cut."""
        attempt = Attempt(number=len(self.log) + 1, lesson=markdown, changes=changes(before, lesson))
        return self._judge(Version(lesson=lesson, attempt=attempt, edited=True))

    def _repair(self, version: Version) -> Version:
        run, failed = self.run, verdict.failed(version.attempt)
        return self._write(
            f"Repairing: {', '.join(check.name for check in failed)}",
            lambda: self.generator.repair(
                self.brief, self.spans, version.lesson.model_copy(deep=True), failed, run.runner
            ),
            version.lesson,
            stage="repair",
        )

    def _write(self, text: str, write: Callable[[], Lesson], before: Lesson | None, stage: str = "write") -> Version:
        number = len(self.log) + 1

        def work() -> Version:
            began, tokens = time.monotonic(), self.run.usage().output_tokens
            written = write()
            lesson = written.model_copy(update={"known_issues": [], "rejected": []})
            if not lesson.statements:
                raise ModelError("The model wrote an empty lesson. Try again, or name another model.")
            seconds = round(time.monotonic() - began, 2)
            attempt = Attempt(
                number=number,
                lesson=render(lesson),
                changes=changes(before, lesson) if before else [],
                seconds=seconds,
                write_seconds=seconds,
                rejected=written.rejected,
                output_tokens=self.run.usage().output_tokens - tokens,
            )
            return Version(lesson=lesson, attempt=attempt)

        return self.run.step(f"{stage}-{number}", text, Version, work)

    def _judge(self, version: Version) -> Version:
        # Logged first, so that a draft is kept, marked as not judged, if the judge fails.
        self.log.append(version.attempt)
        number = version.attempt.number
        judged = self._evaluate(f"evaluate-{number}", f"Judging attempt {number}", version)
        self.log[-1] = judged.attempt
        return judged

    def _evaluate(self, name: str, text: str, version: Version) -> Version:
        def work() -> Version:
            began, judged = time.monotonic(), version.model_copy(deep=True)
            attempt, statements = judged.attempt, judged.lesson.statements
            case = Case(
                text=attempt.lesson,
                topic=self.brief.topic,
                spans=self.spans,
                statements=statements,
                audience=self.brief.audience,
                must_cover=self.brief.must_cover,
            )
            judgement = self.run.studio.evaluator(case=case, runner=self.run.runner)
            if all(check.status == "NOT_RUN" for check in judgement.checks):
                raise ModelError(f"No check could be run on this lesson. {judgement.checks[0].note}".strip())
            for statement in statements:
                statement.proved = statement.id in judgement.proved
            attempt.checks, attempt.rubric, attempt.judged = judgement.checks, judgement.rubric, True
            attempt.form = check_form(attempt.lesson)
            attempt.judge_seconds = round(time.monotonic() - began, 2)
            attempt.seconds = round(attempt.write_seconds + attempt.judge_seconds, 2)
            return judged

        judged = self.run.step(name, text, Version, work)
        self.run.emit(Judged(attempt=judged.attempt))
        return judged

    def _cut(self, best: Version) -> Version:
        version, number = best, best.attempt.number
        cut: list[Statement] = []
        # A cut can take away what a neighbour leant on. Each round is shorter than the last, so this ends.
        while unproved := verdict.unproved(version.lesson, version.attempt):
            cut += unproved
            lesson = verdict.without(best.lesson, cut)
            if not any(statement.cites for statement in lesson.statements):
                self.run.status_on_failure = Status.GENERATION_ERROR
                raise ModelError("Nothing that the model wrote could be proved. Try another model or a fuller source.")
            version = self._evaluate(
                f"evaluate-{number}-without-{len(cut)}",
                f"Cutting what is still unproved in attempt {number} ({len(cut)} in all), and judging it again",
                Version(
                    lesson=lesson,
                    attempt=Attempt(number=number, lesson=render(lesson), changes=changes(best.lesson, lesson)),
                    cut=True,
                    cut_issues=verdict.cut_issues(best.lesson, cut),
                ),
            )
        return version


def changes(before: Lesson, after: Lesson) -> list[str]:
    old, new = ({statement.id: statement.text for statement in lesson.statements} for lesson in (before, after))
    return [
        *(f"Rewrote “{old[id]}” as “{text}”" for id, text in new.items() if old.get(id, text) != text),
        *(f"Added “{text}”" for id, text in new.items() if id not in old),
        *(f"Cut “{text}”" for id, text in old.items() if id not in new),
    ]
