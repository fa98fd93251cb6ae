"""The generator: code plans a lesson from its sources, a model words it, and only proved wordings are kept."""

import dspy

from knowledge.embedding import Embedder
from program.models.runner import Runner
from program.proof.prover import Prover
from program.writing import jobs, revision
from program.writing.glossary import Glossary
from program.writing.planner import Planner
from program.writing.slots import Plan, Slot
from program.writing.survey import Survey
from program.writing.wording import Writer
from signatures.checks import Check
from signatures.errors import NoSources
from signatures.lesson import Brief, Lesson
from signatures.sources import Span
from signatures.writing import WriteParts

MAX_WORDS = 1250
"""Headings, citation marks and the list of sources bring this to the 1,400 that a lesson may have."""


class Generator(dspy.Module):
    def __init__(self, embedder: Embedder, prover: Prover) -> None:
        super().__init__()
        self.embedder, self.prover = embedder, prover
        self.write = dspy.Predict(WriteParts)
        self.write.demos = jobs.demos()

    def forward(self, brief: Brief, spans: list[Span], runner: Runner) -> Lesson:
        planner = self.planner(brief, spans)
        plan = planner.plan()
        return self._complete(brief, planner, plan, plan.slots, runner, first=True)

    def repair(self, brief: Brief, spans: list[Span], lesson: Lesson, failed: list[Check], runner: Runner) -> Lesson:
        """Changes only what the findings name. With no findings, a reviewer's note has it written afresh."""
        if not failed and brief.note:
            return self(
                brief=brief.model_copy(update={"must_cover": [*brief.must_cover, brief.note]}),
                spans=spans,
                runner=runner,
            )
        planner = self.planner(brief, spans)
        plan = revision.reopen(lesson, planner.survey)
        slots = revision.mend(plan, planner, [finding for check in failed for finding in check.findings])
        return self._complete(brief, planner, plan, slots, runner)

    def refresh(self, brief: Brief, spans: list[Span], lesson: Lesson, runner: Runner) -> Lesson:
        """Rewrites the statements whose evidence changed, and takes in important new material."""
        planner = self.planner(brief, spans)
        plan = revision.reopen(lesson, planner.survey)
        slots = revision.follow_sources(plan, planner, set(brief.new_spans))
        return self._complete(brief, planner, plan, slots, runner)

    def planner(self, brief: Brief, spans: list[Span]) -> Planner:
        survey = Survey(brief.topic, spans, self.embedder)
        if not survey.prose:
            raise NoSources("The sources hold no full sentences to teach from. Add a source with explanations.")
        return Planner(survey, brief.must_cover)

    def _complete(
        self, brief: Brief, planner: Planner, plan: Plan, slots: list[Slot], runner: Runner, first: bool = False
    ) -> Lesson:
        survey = planner.survey
        writer, glossary = Writer(self.write, self.prover, runner, brief, survey, plan), Glossary(brief, survey, plan)
        writer.fill(
            [*slots, *(glossary.foresee() if first else [*revision.fill_out(plan, planner), *glossary.wanted()])]
        )
        # Requests are a capable model's scarce resource, and it seldom needs another try.
        for _ in range((1 if first else 0) if runner.capable("teacher") else 2):
            writer.settle(plan.slots, needed=False)
            glossary.place()
            revision.fill_out(plan, planner)
            missing = [slot for slot in plan.slots if not slot.text and slot.job and not writer.is_redundant(slot)]
            if not (again := [*(slot for slot in missing if slot.needed or slot.tries < 2), *glossary.wanted()]):
                break
            writer.fill(again)
        writer.settle([*plan.slots, *glossary.entries.values()])
        glossary.place()
        glossary.avoid()
        plan.restore()
        revision.fill_lists(plan)
        plan.trim(MAX_WORDS)
        return plan.lesson()
