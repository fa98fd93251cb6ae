"""Answers questions from a lesson. Nothing in this file reads a question's key."""

import re
from dataclasses import dataclass, field
from string import ascii_uppercase

import dspy
import numpy as np

from knowledge.embedding import Embedder
from program.models.runner import Runner
from program.proof.prover import Prover
from program.quiz.demos import SOLVING
from program.quiz.passages import Passages
from program.quiz.wording import claims, is_about_options, is_negated, share, stems
from signatures.quiz import Question
from signatures.quizzing import SolveQuestions, SolveTask

MAX_OPTIONS = 6
# The embedded model's time goes on reading; a capable model's cost is the request, whatever its length.
SMALL_WORDS, CAPABLE_WORDS = 160, 700
# A lead in log-probability that no order of the options overturns.
CLEAR_LEAD = 5.5
ODDS_FLOOR = -8.0
STATED, STATED_WORDS = 0.9, 0.5


@dataclass
class Solution:
    """Each list has one value for each option."""

    question: Question
    passage: str
    evidence: list[str]
    """The sentences that come nearest to saying that the option is the answer."""
    entailed: list[float]
    """How surely they say it."""
    worded: list[float]
    """The share of the option's words that they hold."""
    choice: int | None = None
    """None when the model finds no single answer."""
    odds: list[list[float]] = field(default_factory=list)
    """The log-probabilities from each reading, where the model gives them."""
    confirmed: list[int] = field(default_factory=list)
    """Where several options are `stated`, those that the model also accepts one by one."""

    @property
    def stated(self) -> list[int]:
        """The options that the lesson seems to state as the answer. That is no fault if the odd one out is wanted."""
        if is_negated(self.question.question) or any(map(is_about_options, self.question.options)):
            return []
        return [n for n, p in enumerate(self.entailed) if p >= STATED and self.worded[n] >= STATED_WORDS]


class Solver(dspy.Module):
    def __init__(self, prover: Prover, embedder: Embedder) -> None:
        super().__init__()
        self.prover, self.embedder = prover, embedder
        self.solve = dspy.Predict(SolveQuestions)
        self.solve.demos = list(SOLVING)

    def forward(self, lesson: str, questions: list[Question], runner: Runner) -> list[Solution]:
        passages = Passages(lesson, self.embedder)
        words = CAPABLE_WORDS if runner.capable("quiz") else SMALL_WORDS
        solutions = [self.look_up(passages, question, words) for question in questions]
        self.ask(solutions, runner, turned=False)
        # A small model favours some letters, so a close call is read again with the options in another order.
        self.ask([solution for solution in solutions if is_close(solution)], runner, turned=True)
        return solutions

    def look_up(self, passages: Passages, question: Question, words: int) -> Solution:
        ranks = passages.rank(question)
        premises = [passages.premise(rank) for rank in ranks[:-1]]
        entailed = self.prover.entail(list(zip(premises, claims(question), strict=True)))[:, 0].tolist()
        evidence = [passages.texts[rank[0]] for rank in ranks[:-1]]
        worded = [share(stems(option), text) for option, text in zip(question.options, premises, strict=True)]
        return Solution(question, passages.passage(ranks, words), evidence, entailed, worded)

    def ask(self, solutions: list[Solution], runner: Runner, turned: bool) -> None:
        orders = [order_of(solution.question.options, turned) for solution in solutions]
        # Entailment alone sees a second right answer too often, so the model is asked about each, in the same request.
        doubts = [(s, n) for s in solutions if not turned and len(s.stated) > 1 for n in s.stated]
        asked = [(s.passage, pose(s.question, order)) for s, order in zip(solutions, orders, strict=True)]
        asked += [(solution.passage, pose_option(solution.question, n)) for solution, n in doubts]
        tasks = [SolveTask(id=str(n), passage=p, question=q, max_tokens=4) for n, (p, q) in enumerate(asked, 1)]
        results = runner.ask("quiz", self.solve, tasks)
        for (solution, n), result in zip(doubts, results[len(solutions) :], strict=True):
            if result.choice == "A":
                solution.confirmed.append(n)
        for solution, order, result in zip(solutions, orders, results, strict=False):
            shown = dict(zip(ascii_uppercase, order, strict=False))
            solution.choice = shown.get(result.choice)
            if result.odds:
                odds = [result.odds.get(letter, ODDS_FLOOR) for letter in sorted(shown, key=shown.__getitem__)]
                solution.odds.append(np.maximum(odds - np.logaddexp.reduce(odds), ODDS_FLOOR).tolist())


def pose(question: Question, order: list[int]) -> str:
    options = (f"{letter}. {question.options[n]}" for letter, n in zip(ascii_uppercase, order, strict=False))
    return "\n".join(" ".join(line.split()) for line in (question.question, *options))


def pose_option(question: Question, index: int) -> str:
    stem = f"{question.question} Is “{question.options[index]}” a correct answer?"
    return pose(Question(question=stem, options=["yes", "no"], answer=0), [0, 1])


def order_of(options: list[str], turned: bool) -> list[int]:
    """Turning moves every option, except where the options speak of each other's places."""
    free = [n for n, option in enumerate(options) if not is_about_options(option)]
    fixed = [n for n in range(len(options)) if n not in free]
    if not turned or any(re.search(r"\b[a-e]\b", options[n], re.IGNORECASE) for n in fixed):
        return list(range(len(options)))
    return free[len(free) // 2 :] + free[: len(free) // 2] + fixed


def is_close(solution: Solution) -> bool:
    if not solution.odds:
        return False
    second, first = sorted(solution.odds[0])[-2:]
    return first - second < CLEAR_LEAD
