"""Puts the judge's questions to a model, and remembers the answers."""

import threading
from typing import Any, Self
from weakref import WeakKeyDictionary

import dspy

from program.models.runner import Runner
from signatures.tasks import Task

REMEMBERED = 5_000


class Answers:
    """A model is asked each thing once. So a verdict cannot drift, and judging a repair costs only what changed."""

    def __init__(self) -> None:
        self.by_engine: WeakKeyDictionary[object, dict[str, Any]] = WeakKeyDictionary()
        self.lock = threading.Lock()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def ask(self, runner: Runner, predictor: dspy.Predict, task: Task, **context: Any) -> Any:
        with self.lock:
            known = self.by_engine.setdefault(runner.model_for("evaluator").engine, {})
        key = repr((task, context))
        if (result := known.get(key)) is None:
            (result,) = runner.ask("evaluator", predictor, [task], **context)
            if len(known) >= REMEMBERED:
                known.clear()
            known[key] = result
        return result
