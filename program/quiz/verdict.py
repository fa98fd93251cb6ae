"""Decides, from a solution made without the key, whether the key stands."""

import numpy as np
from numpy.typing import NDArray

from program.quiz.markdown import lettered
from program.quiz.solver import MAX_OPTIONS, Solution
from program.quiz.style import has_twins
from program.quiz.wording import is_about_options, is_negated, share, stems
from signatures.checks import Finding
from signatures.quiz import Question

# From tests/benchmarks/fit_quiz.py.
WEIGHTS = (0.54, 0.41, -0.44)
# A question of ours is cheap to replace, so it must leave no doubt.
SURE = 0.8
COVERED = 0.25
ASKING = stems("following statement true false correct above best describes")


def malformed(question: Question) -> str:
    """Why the question cannot be put to a solver; empty if it can."""
    if not question.question.strip() or not all(option.strip() for option in question.options):
        return "The question or one of its options is empty."
    if not 2 <= len(question.options) <= MAX_OPTIONS:
        return f"A question needs 2 to {MAX_OPTIONS} options, and this has {len(question.options)}."
    if not 0 <= question.answer < len(question.options):
        return f"The key is {question.answer}, but the options count from 0 to {len(question.options) - 1}."
    return "Two options are the same." if has_twins(question.options) else ""


def signals(solution: Solution) -> NDArray[np.float64]:
    """A row for each option: the model's odds, the odds of entailment, and whether it is like "all of the above"."""
    question = solution.question
    about_others = np.array([is_about_options(option) for option in question.options])
    entailed = np.clip(solution.entailed, 0.01, 0.99)
    support = np.log(entailed / (1 - entailed))
    if is_negated(question.question) or about_others.all():
        support[:] = 0  # the option that the lesson supports may be just the wrong one
    else:
        support[about_others] = support[~about_others].mean()
    return np.column_stack([np.mean(solution.odds, axis=0), support, about_others])


def beliefs(solution: Solution, weights: tuple[float, ...] = WEIGHTS) -> NDArray[np.float64]:
    """The probability of each option."""
    if not solution.odds:
        return np.array([float(n == solution.choice) for n in range(len(solution.question.options))])
    scores = signals(solution) @ weights
    return np.exp(scores - np.logaddexp.reduce(scores))


def fault(solution: Solution, strict: bool = False, weights: tuple[float, ...] = WEIGHTS) -> Finding | None:
    question, key = solution.question, solution.question.answer
    belief = beliefs(solution, weights)
    best = int(belief.argmax())
    if share(stems(f"{question.question} {question.options[best]}") - ASKING, solution.passage) < COVERED:
        return Finding(reason="The lesson does not cover this question.", fix="Ask what the lesson states.")
    if belief[best] <= (SURE if strict else 0):
        return Finding(reason="The lesson does not single out one option.", fix="Ask what the lesson states.")
    if best != key:
        return Finding(
            quote=solution.evidence[best],
            reason=f"The key is “{lettered(question, key)}”, but the solver chose “{lettered(question, best)}”.",
            fix="Correct the key, or reword the question.",
        )
    for rival in solution.stated if strict else solution.confirmed:
        if rival != key:
            return Finding(
                quote=solution.evidence[rival],
                reason=f"The lesson also supports “{lettered(question, rival)}”.",
                fix="Replace that option with a false one.",
            )
    return None
