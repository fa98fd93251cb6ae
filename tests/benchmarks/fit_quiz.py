"""Fits WEIGHTS in program/quiz/verdict.py, and measures the checker on questions that the fit has not seen.

    python -m tests.benchmarks.fit_quiz CASES.jsonl

A row holds `lesson`, a `quiz` of one question, and `must_fail`, which is empty when the key is right.
"""

import json
from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize

from program.quiz.verdict import WEIGHTS, beliefs, fault
from program.settings import load_settings
from program.studio import Studio
from signatures.quiz import Question

FOLDS = 10
SHRINK = 1.0


def fit(cases):
    """The weights under which right keys are likeliest and wrong ones least likely."""

    def loss(weights):
        keys = [(beliefs(solution, weights)[solution.question.answer], wrong) for solution, wrong in cases]
        return SHRINK * weights @ weights - sum(np.log((1 - p if wrong else p) + 1e-3) for p, wrong in keys)

    return tuple(minimize(loss, np.eye(len(WEIGHTS))[0]).x.round(2).tolist())


def judge(cases, weights):
    return [(wrong, fault(solution, weights=weights) is not None) for solution, wrong in cases]


def figures(outcomes):
    caught = [failed for wrong, failed in outcomes if wrong]
    kept = [not failed for wrong, failed in outcomes if not wrong]
    return f"caught {sum(caught)} of {len(caught)}, kept {sum(kept)} of {len(kept)}"


def report(cases):
    folds = [cases[n::FOLDS] for n in range(FOLDS)]
    unseen = []
    for fold in folds:
        unseen += judge(fold, fit([case for other in folds if other is not fold for case in other]))
    print(f"WEIGHTS = {fit(cases)}")
    print(f"Cross-validated: {figures(unseen)}")
    print(f"With the weights now in the code: {figures(judge(cases, WEIGHTS))}")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(data):
    studio = Studio(load_settings())
    runner, cases = studio.models.runner(), []
    with data.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            questions = [Question(**row["quiz"][0])]
            (solution,) = studio.quizmaker.solver(lesson=row["lesson"], questions=questions, runner=runner)
            cases.append((solution, bool(row["must_fail"])))
    report(cases)


if __name__ == "__main__":
    main()
