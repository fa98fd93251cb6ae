"""Puts the judge's questions to a model, and remembers the answers."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Self
from weakref import WeakKeyDictionary

import dspy
import numpy as np

from program.models.runner import Runner
from signatures.judging import PassageTask
from signatures.tasks import Task

REMEMBERED = 5_000
CERTAIN = 20.0
"""The score of a plain answer, from a model that gives no log-probabilities."""


@dataclass(frozen=True)
class Question:
    name: str
    """The name of its threshold in fitted.json."""
    wordings: tuple[str, ...]
    """A small model is swayed by wording, so the scores of several are averaged."""
    good: str = "A"
    """The letter of the answer that counts for the lesson."""


Score = Callable[[Question, str, str], float]
"""(question, subject, passage) to the log-odds of a good answer."""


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

    def scorer(self, runner: Runner, predictor: dspy.Predict) -> Score:
        def log_odds(question: Question, wording: str, passage: str) -> float:
            result = self.ask(runner, predictor, PassageTask(id=question.name, passage=passage, question=wording))
            if not result.odds:
                return CERTAIN if result.answer == question.good else -CERTAIN
            others = [odds for letter, odds in result.odds.items() if letter != question.good]
            return float(result.odds[question.good] - np.logaddexp.reduce(others))

        def score(question: Question, subject: str, passage: str) -> float:
            return fmean(log_odds(question, text.format(subject=subject), passage) for text in question.wordings)

        return score
