"""Tries again at steps that do not read as one flow, while other parts are being written, and keeps the best try."""

from program.checks.fitted import fitted
from program.writing.planner import Planner
from program.writing.process import flow_score
from program.writing.revision import replan
from program.writing.slots import Outline, Plan

MARGIN = 0.4
"""Definitions will yet be put among the steps, which lowers their score a little."""


class Flow:
    def __init__(self, plan: Plan, planner: Planner) -> None:
        self.plan, self.planner = plan, planner
        self.tried: list[Outline] = []

    def _drawn(self) -> list[Outline]:
        """The steps, if a model has just put them together. A source's own list, or one that passed, stays."""
        return [
            part
            for part in self.plan.parts
            if part.role == "how" and self.planner.survey.english
            if any(slot.drawn and not slot.kept for slot in part.slots)
        ]

    def _score(self, part: Outline) -> float:
        texts = [s.text or s.spare or s.about for s in part.slots if s.layout == "step" and (s.text or s.job)]
        return flow_score(self.planner.survey, texts) + min(len(texts) - 3, 0)

    def retry(self) -> None:
        """Plans the steps anew if they fall short."""
        for part in self._drawn():
            if self._score(part) < fitted("how") + MARGIN:
                self.tried.append(part)
                replan(self.plan, self.planner, "how")

    def choose(self) -> None:
        if self.tried:
            self.plan.put(max([*self.tried, *self._drawn()], key=self._score))
