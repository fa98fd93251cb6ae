"""Turns cases into exercises: the statement-sized tasks that a run's first draft and repairs would give the writer."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from optimize.cases import Labelled
from program.edits import read_edit
from program.models.runner import Runner
from program.studio import Studio
from program.writing import jobs, revision
from program.writing.glossary import Glossary
from program.writing.planner import RELEVANT, Planner
from program.writing.slots import Plan, Slot
from program.writing.survey import Survey
from program.writing.wording import Writer
from signatures.checks import Finding
from signatures.lesson import Brief, Lesson
from signatures.sources import digest
from signatures.writing import Part

SPARE_FACTS = 12
"""Sentences beyond the plan that are tasks too. A short source plans too few to measure anything."""


@dataclass(frozen=True, eq=False)
class Exercise:
    case: str
    """The id of the case that it repairs, or '<subject>/draft'."""
    topic: str
    part: Part
    slot: Slot
    writer: Writer

    @property
    def id(self) -> str:
        return self.part.id

    def again(self, number: int, temperature: float = 0.0) -> "Exercise":
        """The same task under another id, which is what seeds a sample."""
        update = {"id": f"{self.id}-{number}", "temperature": max(temperature, self.part.temperature)}
        return replace(self, part=self.part.model_copy(update=update))


class Setter:
    """Sets the exercises of one case, with the planner, glossary and repair rules that runs use."""

    def __init__(self, studio: Studio, runner: Runner, labelled: Labelled, pitfalls: list[str]) -> None:
        self.studio, self.runner, self.labelled = studio, runner, labelled
        self.brief = Brief(topic=labelled.case.topic, pitfalls=pitfalls)

    def draft(self) -> list[Exercise]:
        planner = self._planner()
        survey, plan = planner.survey, planner.plan()
        planned = {span for slot in plan.slots if slot.kind == "fact" and len(slot.spans) == 1 for span in slot.spans}
        spare = sorted((span for span in survey.body if span not in planned), key=lambda span: -survey.centrality[span])
        slots = [*plan.slots, *planner.facts("spare", spare[:SPARE_FACTS])]
        return self._exercises(f"{self.labelled.subject}/draft", self._writer(survey, plan), slots)

    def repair(self, findings: list[Finding]) -> list[Exercise]:
        planner = self._planner()
        lesson = read_edit(self.labelled.case.text, Lesson(title=self.brief.topic, sections=[]))
        findings = [_cited(finding, lesson, planner.survey) for finding in findings]
        plan = revision.reopen(lesson, planner.survey)
        revision.mend(plan, planner, findings)
        writer = self._writer(planner.survey, plan)
        return self._exercises(self.labelled.id, writer, [*plan.slots, *Glossary(writer).wanted()])

    def _planner(self) -> Planner:
        return self.studio.generator.planner(self.brief, self.labelled.case.spans)

    def _writer(self, survey: Survey, plan: Plan) -> Writer:
        return Writer(self.studio.generator.write, self.studio.prover, self.runner, self.brief, survey, plan)

    def _exercises(self, case: str, writer: Writer, slots: list[Slot]) -> list[Exercise]:
        exercises = []
        for slot in slots:
            # A swap's answer is a single word, which no check can mark.
            if slot.job not in (None, jobs.SWAP) and not slot.text and not slot.offers:
                id = digest(self.brief.topic + writer.task("", slot).model_dump_json())[:8]
                exercises.append(Exercise(case, self.brief.topic, writer.task(id, slot), slot, writer))
        return exercises


def _cited(finding: Finding, lesson: Lesson, survey: Survey) -> Finding:
    """A case's lesson has no citations, so the faulted statement is made to cite the passage that it is most like."""
    statement = next((s for s in lesson.statements if finding.quote and finding.quote in s.text), None)
    if not statement:
        return finding
    near = survey.near(statement.text)
    span = max(near, key=near.__getitem__)
    if near[span] > RELEVANT and statement.kind != "code":
        statement.kind, statement.cites = "fact", [part.cite() for part in survey.passage(span)]
    return finding.model_copy(update={"statement": statement.id})


def spread_out(exercises: Iterable[Exercise], most: int) -> list[Exercise]:
    """At most `most` different exercises, taken from each case in turn."""
    by_case: dict[str, list[Exercise]] = {}
    for exercise in sorted({exercise.id: exercise for exercise in exercises}.values(), key=lambda each: each.id):
        by_case.setdefault(exercise.case, []).append(exercise)
    ranked = [(rank, exercise) for case in by_case.values() for rank, exercise in enumerate(case)]
    return [exercise for _, exercise in sorted(ranked, key=lambda pair: pair[0])[:most]]
