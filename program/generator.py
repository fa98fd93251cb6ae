"""The generator: code plans a lesson from its sources, a model words it, and only proved wordings are kept."""

import dspy

from knowledge.embedding import Embedder
from program.checks.form import MIN_WORDS
from program.models.runner import Runner
from program.proof.prover import Prover
from program.writing import jobs, revision
from program.writing.flow import Flow
from program.writing.glossary import Glossary
from program.writing.late import retell
from program.writing.planner import Planner
from program.writing.revision import MARGIN
from program.writing.slots import Plan, Slot
from program.writing.survey import Survey
from program.writing.wording import Writer
from signatures.checks import Check
from signatures.errors import NoSources
from signatures.events import Emit, ignore
from signatures.lesson import Brief, Lesson
from signatures.sources import Span
from signatures.writing import WriteParts

MAX_WORDS = 1150
"""Headings, citation marks and the list of sources bring this to the 1,400 that a lesson may have."""


class Generator(dspy.Module):
    def __init__(self, embedder: Embedder, prover: Prover) -> None:
        super().__init__()
        self.embedder, self.prover = embedder, prover
        self.write = dspy.Predict(WriteParts)
        self.write.demos = jobs.demos()

    def forward(self, brief: Brief, spans: list[Span], runner: Runner) -> Lesson:
        planner = self.planner(brief, spans, runner.emit)
        plan = planner.plan()
        return self._complete(brief, planner, plan, runner, first=True)

    def repair(self, brief: Brief, spans: list[Span], lesson: Lesson, failed: list[Check], runner: Runner) -> Lesson:
        """Changes only what the findings name. With no findings, a reviewer's note has it written afresh."""
        if not failed and brief.note:
            return self(
                brief=brief.model_copy(update={"must_cover": [*brief.must_cover, brief.note]}),
                spans=spans,
                runner=runner,
            )
        planner = self.planner(brief, spans, runner.emit)
        plan = revision.reopen(lesson, planner.survey)
        revision.mend(plan, planner, [finding for check in failed for finding in check.findings])
        return self._complete(brief, planner, plan, runner, short=any(check.id == "FORM" for check in failed))

    def refresh(self, brief: Brief, spans: list[Span], lesson: Lesson, runner: Runner) -> Lesson:
        """Rewrites the statements whose evidence changed, and takes in important new material."""
        planner = self.planner(brief, spans, runner.emit)
        plan = revision.reopen(lesson, planner.survey)
        revision.follow_sources(plan, planner, set(brief.new_spans))
        return self._complete(brief, planner, plan, runner)

    def planner(self, brief: Brief, spans: list[Span], emit: Emit = ignore) -> Planner:
        survey = Survey(brief.topic, spans, self.embedder, self.prover.reader)
        if not survey.prose:
            raise NoSources("The sources hold no full sentences to teach from. Add a source with explanations.")
        if survey.english:
            # Planning is their first use, so their one-time preparation is announced here.
            self.prover.reader.load(emit)
            self.prover.verifier.load(emit)
        return Planner(survey, brief.must_cover)

    def _complete(
        self, brief: Brief, planner: Planner, plan: Plan, runner: Runner, first: bool = False, short: bool = False
    ) -> Lesson:
        writer = Writer(self.write, self.prover, runner, brief, planner.survey, plan)
        glossary, flow = Glossary(writer), Flow(plan, planner)
        # Requests are a capable model's scarce resource, and it seldom needs another try.
        rounds = 1 if writer.capable else 2
        # A lesson that passed the form gate is lengthened only if a repair has taken it under.
        least = MIN_WORDS + (MARGIN if first or short else 0)
        if first:
            writer.fill([slot for slot in plan.slots if slot.job not in jobs.LATE])
        for _ in range(rounds):
            writer.settle([slot for slot in plan.slots if slot.tries > (0 if first else 2)])
            if first or short:
                # A first draft's definitions are yet to come, so it may still be a little under.
                revision.fill_out(plan, planner, below=MIN_WORDS - MARGIN if first else least)
            retell(plan, writer.empty(plan.slots))
            flow.retry()
            again = [slot for slot in writer.empty(plan.slots) if _is_worth_asking(slot, plan, least)]
            writer.fill([*again, *glossary.wanted()])
        flow.choose()
        writer.settle([*plan.slots, *glossary.entries.values()], last=True)
        plan.restore()
        glossary.resolve()
        writer.limit_copies()
        writer.settle(revision.fill_out(plan, planner, below=least), last=True)
        revision.fill_lists(plan)
        plan.trim(MAX_WORDS)
        return plan.lesson().model_copy(update={"rejected": [*writer.rejected.values()]})


def _is_worth_asking(slot: Slot, plan: Plan, least: int) -> bool:
    """Most of a draft's time is the model's, so a fact that the lesson can spare is asked for only once."""
    if not slot.job or not slot.tries or slot.kept:
        return bool(slot.job)
    if slot.needed:
        return slot.tries < 2 or not slot.spare
    return slot.tries < 2 and revision.size(plan, tries=1) <= least
