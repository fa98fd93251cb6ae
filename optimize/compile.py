"""Recompiles the writer's prompt: set exercises, search on some topics, test on the others, adopt what is better."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from statistics import fmean

from memory.programs import DEFAULT, Program, Prompt
from optimize.bootstrap import bootstrap
from optimize.cases import Labelled
from optimize.comparison import Round, compare, objection
from optimize.curriculum import set_exercises
from optimize.metric import Metric
from optimize.reflect import reflect
from optimize.report import CaseRow, Report
from optimize.tasks import Exercise, spread_out
from optimize.trial import Trial
from program.compiled import built_in
from program.models.runner import Runner
from program.run import now
from program.settings import ModelRole
from program.studio import Studio, signature_hash
from signatures.errors import InputError
from signatures.events import Notice, Step

SHARES = 6
"""Each half of the exercises may be a sixth of the budget. Testing takes three such shares, and the search the rest."""
MIN_EXERCISES = 4
REFLECTORS: tuple[ModelRole, ...] = ("teacher", "evaluator")


def compile_writer(
    studio: Studio,
    runner: Runner,
    fixtures: list[Labelled],
    own: list[Labelled],
    share: bool = False,
    model: str | None = None,
) -> Report:
    """Nothing is stored until the very end, so an outage or a stop changes nothing."""
    teacher, budget = studio.models.names(model)["teacher"], studio.settings.optimize_budget
    replacing, name = studio.adopted(model), studio.program_name(model)
    current = built_in() if name == DEFAULT else studio.programs.get(name).prompt
    reflector = next((role for role in REFLECTORS if runner.capable(role)), None)
    optimizer = "GEPA" if reflector else "BootstrapFewShot"
    count = len(fixtures) + len(own)
    runner.emit(Notice(text=f"Budget: {count} cases to judge, then at most {budget} model tasks, with {optimizer}."))
    runner.warm("teacher")

    runner.emit(Step(name="evaluate", text="Judging the cases and setting exercises"))
    curriculum = set_exercises(studio, runner, fixtures, own, share)
    train, held_out = (spread_out(half, budget // SHARES) for half in (curriculum.train, curriculum.held_out))
    if min(len(train), len(held_out)) < MIN_EXERCISES:
        raise InputError("Too few cases are usable to train and test on. `lessonproof evaluate` shows the verdicts.")

    runner.emit(Step(name="search", text=f"Searching on {_summary(train)}"))
    trial, reserve = Trial(runner, Metric(studio, runner, studio.failures.counts()), budget), 3 * len(held_out)
    with _hushed():
        if reflector:
            found = reflect(trial, current, train, reserve, reflector)
        else:
            found = bootstrap(trial, current, train, reserve)

    runner.emit(Step(name="test", text=f"Testing on {_summary(held_out)}"))
    first, second, new = _test(trial, current, found, held_out)
    runner.emit(Notice(text=f"Used {trial.spent} of {budget} model tasks."))
    score, checks = compare(first, second, new)
    reason = "The search found no better prompt." if found == current else objection(score, checks)
    if not reason:
        program = Program(
            model=teacher,
            signatures=signature_hash(),
            parent=name,
            optimizer=optimizer,
            created=now(),
            before=score.before,
            after=score.after,
            prompt=found,
        )
        name = studio.programs.adopt(program, replacing)
    return Report(
        **score.model_dump(),
        cases=[*_rows(train, held_out, first, second, new), *_left_out(curriculum.left_out)],
        adopted=not reason,
        reason=reason,
        checks=checks,
        changes=found.changes_from(current),
        program=name,
        model=teacher,
        optimizer=optimizer,
        budget=budget,
        spent=trial.spent,
        usage=runner.usage,
        prompt=found,
    )


def _test(trial: Trial, current: Prompt, found: Prompt, exercises: list[Exercise]) -> tuple[Round, Round, Round]:
    """The current prompt is run twice, to measure the noise, wherever the new one differs from it."""
    repeats = [
        each if current.seen_by(each.part.job) == found.seen_by(each.part.job) else each.again(2) for each in exercises
    ]
    return trial.run(current, exercises), trial.run(current, repeats), trial.run(found, exercises)


def _rows(
    train: list[Exercise], held_out: list[Exercise], first: Round, second: Round, new: Round
) -> Iterator[CaseRow]:
    for case in sorted({each.case for each in train}):
        yield CaseRow(id=case, use="trained on", tasks=sum(each.case == case for each in train))
    for case in sorted({each.case for each in held_out}):
        own = [at for at, each in enumerate(held_out) if each.case == case]
        before = fmean(marks[at].score for at in own for marks in (first, second))
        after = fmean(new[at].score for at in own)
        yield CaseRow(id=case, use="held out", tasks=len(own), before=round(before, 3), after=round(after, 3))


def _left_out(reasons: dict[str, str]) -> Iterator[CaseRow]:
    return (CaseRow(id=case, use="left out", reason=reason) for case, reason in reasons.items())


def _summary(exercises: list[Exercise]) -> str:
    return f"{len(exercises)} exercises: {'; '.join(sorted({each.topic for each in exercises}))}"


@contextmanager
def _hushed() -> Iterator[None]:
    """DSPy's optimizers print to stdout, which belongs to the result, and log every step."""
    logger = logging.getLogger("dspy")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        logger.setLevel(level)
