"""Has the teacher answer exercises under a prompt, in batches and within a hard budget."""

from collections.abc import Sequence
from typing import Any, Self

import dspy

from memory.programs import Prompt
from optimize.metric import Marks, Metric
from optimize.tasks import Exercise
from program.compiled import predictor_for
from program.models.runner import Runner
from signatures.events import Progress
from signatures.writing import Wording


class Trial:
    def __init__(self, runner: Runner, metric: Metric, budget: int) -> None:
        self.runner, self.metric, self.budget = runner, metric, budget
        self.spent = 0
        self.exercises: dict[str, Exercise] = {}
        self._marks: dict[str, Marks] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # Optimizers copy their student; every copy draws on the one budget.
        return self

    @property
    def left(self) -> int:
        return self.budget - self.spent

    def spend(self) -> None:
        self.spent += 1
        self.runner.emit(Progress(label="Budget used", done=self.spent, total=self.budget))

    def run(self, prompt: Prompt, exercises: Sequence[Exercise]) -> list[Marks]:
        """An exercise is asked again only when its own part of the prompt differs."""
        keys = {each.id: each.id + prompt.seen_by(each.part.job) for each in exercises}
        new = {each.id: each for each in exercises if keys[each.id] not in self._marks}
        if len(new) > self.left:
            raise RuntimeError(f"{len(new)} tasks were asked for with {self.left} left in the budget")
        if new:
            self.exercises |= new
            parts, context = [each.part for each in new.values()], exercises[0].writer.context
            with dspy.context(trace=None):
                replies = self.runner.ask(
                    "teacher", predictor_for(prompt), parts, lambda _: self.spend(), optional=False, **context
                )
                self._marks |= {keys[reply.id]: self.metric(new[reply.id], reply.text) for reply in replies}
        return [self._marks[keys[each.id]] for each in exercises]


class Student(dspy.Module):
    """What DSPy's optimizers compile: the generator's predictor alone. The judge stays outside it."""

    def __init__(self, trial: Trial, prompt: Prompt) -> None:
        super().__init__()
        self.trial, self.prompt, self.write = trial, prompt, predictor_for(prompt)

    def forward(self, ids: list[str]) -> dspy.Prediction:
        exercises = [self.trial.exercises[id] for id in ids]
        prompt = self.prompt.model_copy(update={"instructions": self.write.signature.instructions})
        marks = self.trial.run(prompt, exercises)
        results = [Wording(id=id, text=mark.reply) for id, mark in zip(ids, marks, strict=True)]
        # The answers came in a batch or were known already, so the trace gets them as one call.
        if dspy.settings.trace is not None:
            tasks = [each.part for each in exercises]
            dspy.settings.trace.append((self.write, {"tasks": tasks}, dspy.Prediction(results=results)))
        return dspy.Prediction(exercises=exercises, marks=marks)


def example_of(trial: Trial, exercises: Sequence[Exercise]) -> dspy.Example:
    trial.exercises |= {each.id: each for each in exercises}
    return dspy.Example(ids=[each.id for each in exercises]).with_inputs("ids")


def total(marks: Sequence[Marks]) -> float:
    return sum(mark.score for mark in marks)
