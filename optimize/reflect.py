"""The search when a capable model can reflect: GEPA revises guidance that follows the writer's own instructions."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, takewhile
from typing import Any

import dspy

from knowledge.sentences import split_sentences
from memory.programs import Prompt
from optimize.tasks import Exercise
from optimize.trial import Student, Trial, example_of, total
from program.settings import ModelRole
from signatures.optimizing import Reflection, ReviseGuidance
from signatures.writing import WriteParts

GROUP = 8
"""Exercises in one of GEPA's examples. A capable model answers them in one request, a small one in one batch."""
MAX_GUIDANCE_WORDS = 90


class _Abort(BaseException):
    """GEPA scores any Exception as 0 and goes on. This carries an outage past it."""


@contextmanager
def _aborting() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _Abort(error) from None


class _Student(Student):
    def forward(self, ids: list[str]) -> dspy.Prediction:
        with _aborting():
            return super().forward(ids)


def _score(gold: Any, prediction: dspy.Prediction, trace: Any = None, name: Any = None, own: Any = None) -> Any:
    notes = [
        f"Job: {each.part.job}\nGiven: {each.part.text or each.part.term}\nWrote: {marks.reply}\n"
        f"Faults: {marks.feedback or 'none'}"
        for each, marks in zip(prediction.exercises, prediction.marks, strict=True)
    ]
    return dspy.Prediction(score=total(prediction.marks) / len(notes), feedback="\n\n".join(notes))


class _Proposer:
    """Asks through the runner, which retries, counts tokens and reports an outage, as GEPA's own proposer cannot."""

    def __init__(self, trial: Trial, role: ModelRole) -> None:
        self.trial, self.role, self.revise = trial, role, dspy.Predict(ReviseGuidance)

    def __call__(
        self, candidate: dict[str, str], reflective_dataset: dict[str, Any], components_to_update: list[str]
    ) -> dict[str, str]:
        (name,), fixed = components_to_update, WriteParts.instructions
        attempts = "\n\n".join(row["Feedback"] for row in reflective_dataset[name])
        task = Reflection(id="1", instructions=fixed, guidance=candidate[name].removeprefix(fixed), attempts=attempts)
        with _aborting():
            (reply,) = self.trial.runner.ask(self.role, self.revise, [task])
            self.trial.spend()
        sentences = split_sentences(" ".join(reply.guidance.split()))
        # The fixed part stays, because it tells the writer not to obey its sources.
        texts = accumulate(sentences, lambda text, sentence: f"{text} {sentence}", initial=fixed)
        *_, longest = takewhile(lambda text: len(text.removeprefix(fixed).split()) <= MAX_GUIDANCE_WORDS, texts)
        return {name: longest}


def reflect(trial: Trial, prompt: Prompt, exercises: list[Exercise], reserve: int, role: ModelRole) -> Prompt:
    """Leaves at least `reserve` of the budget."""
    count = max(-(-len(exercises) // GROUP), 2)
    groups = [exercises[first::count] for first in range(count)]
    train, check = ([example_of(trial, group) for group in groups[half::2] if group] for half in (0, 1))
    # GEPA's own budget is soft, so no step begins unless the dearest step that it can be still fits.
    step = 2 * len(groups[0]) + 1 + sum(map(len, groups[1::2]))
    optimizer = dspy.GEPA(
        _score,
        max_metric_calls=(trial.left - reserve) // 2,
        reflection_minibatch_size=1,
        instruction_proposer=_Proposer(trial, role),
        use_merge=False,
        num_threads=1,
        gepa_kwargs={"stop_callbacks": lambda state: trial.left - reserve < step},
    )
    try:
        compiled = optimizer.compile(_Student(trial, prompt), trainset=train, valset=check)
    except _Abort as abort:
        raise abort.args[0] from None
    return prompt.model_copy(update={"instructions": compiled.write.signature.instructions})
