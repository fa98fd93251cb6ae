"""Decides whether a new prompt beats the current one on held-out exercises by more than noise."""

import math
from statistics import fmean, stdev

from pydantic import BaseModel

from optimize.metric import LEAVES, Marks

STANDARD_ERRORS = 1.7
"""Chance alone clears this about one time in twenty."""

Round = list[Marks]


class Change(BaseModel):
    before: float
    after: float
    noise: float

    @classmethod
    def of(cls, first: list[float], second: list[float], new: list[float]) -> "Change":
        """From two runs of the current prompt and one of the new, task by task.

        Greedy decoding can repeat itself exactly, so the noise is at least what the scatter of the gains allows.
        """
        gains = [after - (a + b) / 2 for a, b, after in zip(first, second, new, strict=True)]
        scatter = STANDARD_ERRORS * stdev(gains) / math.sqrt(len(gains)) if len(gains) > 1 else 1.0
        noise = max(abs(fmean(first) - fmean(second)), scatter)
        return cls(before=round(fmean(first + second), 3), after=round(fmean(new), 3), noise=round(noise, 3))

    @property
    def gain(self) -> float:
        return round(self.after - self.before, 3)


def compare(first: Round, second: Round, new: Round) -> tuple[Change, dict[str, Change]]:
    """The change of the score, and of each check that applies to any exercise."""
    rounds = first, second, new
    checks = {
        check: Change.of(*([marks.checks[check] for marks in round if check in marks.checks] for round in rounds))
        for check in LEAVES
        if any(check in marks.checks for marks in first)
    }
    return Change.of(*([marks.score for marks in round] for round in rounds)), checks


def objection(score: Change, checks: dict[str, Change]) -> str:
    """Why the new prompt must not be adopted; empty if it may be."""
    if score.gain <= score.noise:
        return f"Its change of {score.gain:+.3f} on held-out topics is no gain beyond the noise of {score.noise:.3f}."
    if worse := [name for name, change in checks.items() if -change.gain > change.noise]:
        return f"It scores higher, but is worse beyond noise on: {', '.join(worse)}."
    return ""
