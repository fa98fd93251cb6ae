"""The search for a small model: DSPy bootstraps demos, and each job keeps the one that helps its other tasks most."""

from typing import Any

import dspy

from memory.programs import Demo, Prompt
from optimize.tasks import Exercise
from optimize.trial import Student, Trial, example_of, total
from program.compiled import demo_of
from program.writing.screen import COPIED_RUN
from program.writing.wording import RETRY_TEMPERATURE

CANDIDATES = 3
"""Demos that are tried for each job."""
MIN_TASKS = 4
"""With fewer tasks of a job, a demo cannot be tested on the others."""
MAX_DEMOS = 3
"""A job that has this many gives one up for a new one, because every run pays for the prompt's length."""
MAX_DEMO_WORDS = 70


def bootstrap(trial: Trial, prompt: Prompt, exercises: list[Exercise], reserve: int) -> Prompt:
    """Leaves at least `reserve` of the budget."""
    by_job: dict[str, list[Exercise]] = {}
    for exercise in exercises:
        by_job.setdefault(exercise.part.job, []).append(exercise)
    by_job = {job: tasks for job, tasks in by_job.items() if len(tasks) >= MIN_TASKS}
    exercises = [exercise for tasks in by_job.values() for exercise in tasks]
    failed = [each for each, marks in zip(exercises, trial.run(prompt, exercises), strict=True) if marks.score < 1]
    # A sample that succeeds where the first answer failed shows the model something that it does not yet do.
    samples = [each.again(1, RETRY_TEMPERATURE) for each in failed][: (trial.left - reserve) // 3]
    trial.run(prompt, samples)

    weak = [job for job in by_job if any(each.part.job == job for each in failed)]
    weak.sort(key=lambda job: -sum(each.part.job == job for each in failed))
    offers = {job: _demos(trial, prompt, [e for e in [*samples, *exercises] if e.part.job == job]) for job in weak}
    best: dict[str, tuple[float, Demo, int]] = {}
    for turn in range(CANDIDATES):
        for job in (job for job in weak if turn < len(offers[job])):
            demo = offers[job][turn]
            others = [each for each in by_job[job] if not _shows(demo, each)]
            if others and len(others) <= trial.left - reserve:
                gain = total(trial.run(_with(prompt, demo, turn), others)) - total(trial.run(prompt, others))
                if gain > (best[job][0] if job in best else 0):
                    best[job] = gain, demo, turn
    for _, demo, turn in best.values():
        prompt = _with(prompt, demo, turn)
    return prompt


def _score(example: dspy.Example, prediction: dspy.Prediction, trace: Any = None) -> float:
    return total(prediction.marks)


def _demos(trial: Trial, prompt: Prompt, exercises: list[Exercise]) -> list[Demo]:
    """Faultless answers, from exercises that the trial has run already."""
    short = [each for each in exercises if len(each.part.text.split()) <= MAX_DEMO_WORDS]
    fresh = [each for each in short if not any(_shows(demo, each) for demo in prompt.of_job(each.part.job))]
    if not fresh:
        return []
    # The answer to a very short text has little to teach.
    fresh.sort(key=lambda each: len(each.part.text.split()) < COPIED_RUN)
    # Without a threshold any score would pass, and with more errors allowed an outage would be only logged.
    optimizer = dspy.BootstrapFewShot(
        _score, metric_threshold=1.0, max_bootstrapped_demos=CANDIDATES, max_labeled_demos=0, max_errors=1
    )
    compiled = optimizer.compile(Student(trial, prompt), trainset=[example_of(trial, [each]) for each in fresh])
    return [demo_of(demo, trial.exercises[demo.tasks[0].id].case) for demo in compiled.write.demos]


def _shows(demo: Demo, exercise: Exercise) -> bool:
    return (demo.task.get("text", ""), demo.task.get("term", "")) == (exercise.part.text, exercise.part.term)


def _with(prompt: Prompt, demo: Demo, turn: int) -> Prompt:
    """The demos of every other job stay as they are."""
    own = prompt.of_job(demo.job)
    dropped = own[turn % len(own)] if len(own) >= MAX_DEMOS else None
    return prompt.model_copy(update={"demos": [*(kept for kept in prompt.demos if kept is not dropped), demo]})
