"""Fits the thresholds in program/checks/fitted.json to the data that it is given.

    python -m tests.benchmarks.fit_judge --pairs simplified.jsonl --lessons lessons.jsonl \\
        --cases tests/benchmarks/lessons --answers answers.jsonl --write

It also prints what C4 and C5 score on each topic when that topic is left out of the fit.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import dspy
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from optimize.cases import load_cases
from program.checks import concepts, example
from program.checks.asking import Answers
from program.checks.fitted import FILE, fitted
from program.checks.jargon import excused_terms
from program.checks.language import readings_of, stretches
from program.checks.subject import subject_of
from program.checks.text import parse_lesson
from program.models.models import Models
from program.settings import load_settings
from signatures.judging import ReadPassage

NAMES = ("what", "why", "how", "specific", "finished")
CLEAR = 2.5
"""A score this far over the present threshold ends a search: further passages could not move the fit."""
EASY_PASSED = 0.85
PULL = 0.05
"""Where the data leave room, a threshold stays near 0, the model's own yes or no."""
NONE = -30.0
SOUND_WEIGHT = 3
"""Most lessons do not have a given defect, so a false alarm is the more costly mistake."""


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def difficulty(text):
    lesson = parse_lesson(text)
    return max(effort for effort, _ in stretches(readings_of(lesson, excused_terms(lesson, [], ""))))


def fit_difficulty(pairs):
    """The limit that lets most elementary texts pass. As much of each advanced version shows what it catches."""
    easy = np.array([difficulty(row["lesson"]) for row in pairs])
    hard = np.array([difficulty(" ".join(row["sources"][0].split()[: len(row["lesson"].split())])) for row in pairs])
    limit = float(np.quantile(easy, EASY_PASSED))
    print(
        f"C2: passes {(easy <= limit).mean():.2f} of the easy texts and fails {(hard > limit).mean():.2f} of the hard"
    )
    return limit


def saved_scorer(path):
    """The embedded model's scores, kept in a file so that fitting again is free."""
    known = {tuple(key): value for key, value in rows(path)} if path.exists() else {}
    ask = Answers().scorer(Models(load_settings()).runner(), dspy.Predict(ReadPassage))

    def one(question, wording, subject, passage):
        key = (wording, subject, passage)
        if key not in known:
            known[key] = ask(replace(question, wordings=(wording,)), subject, passage)
            with path.open("a", encoding="utf-8") as file:
                file.write(json.dumps([key, known[key]]) + "\n")
        return known[key]

    return lambda question, *about: np.mean([one(question, wording, *about) for wording in question.wordings])


def concept_scores(row, score):
    """The best evidence for what, why and how."""
    best = []
    for question, passages in concepts.candidates(parse_lesson(row["lesson"]), row["topic"]).items():
        best.append(NONE)
        for passage, signs in passages:
            best[-1] = max(best[-1], score(question, subject_of(row["topic"]), passage.text) + signs)
            if best[-1] > fitted(question.name) + CLEAR:
                break
    return best


def example_scores(row, score):
    """(specific, finished) for each possible example."""
    found, subject = [], subject_of(row["topic"])
    for case, signs in example.candidates(parse_lesson(row["lesson"]), row["topic"]):
        specific = score(example.SPECIFIC, subject, case.text) + signs
        hopeless = specific < fitted("specific") - CLEAR
        found.append(
            (specific, NONE if hopeless else score(example.FINISHED, subject, case.text) + example.ending(case))
        )
        if specific > fitted("specific") + CLEAR and found[-1][1] > fitted("finished") + CLEAR:
            break
    return found or [(NONE, NONE)]


def chance(check, scores, thresholds, softness=1.0):
    """How likely a lesson is to pass: C4 needs all three parts, and C5 one example that clears both questions."""
    if check == "C4":
        return expit((np.array(scores) - thresholds) / softness).prod()
    return expit((np.array(scores) - thresholds) / softness).prod(axis=1).max()


def fit(check, data):
    """Maximum likelihood, which leaves a margin on both sides. A few labels may be wrong."""

    def loss(thresholds):
        passes = np.array([chance(check, scores, thresholds) for _, scores, _ in data])
        fails = np.array([row[2] for row in data])
        return (
            -np.where(fails, np.log(1.02 - passes), SOUND_WEIGHT * np.log(0.02 + passes)).sum()
            + PULL * (thresholds**2).sum()
        )

    start = [fitted(name) for name in (NAMES[:3] if check == "C4" else NAMES[3:])]
    return minimize(loss, start, method="Nelder-Mead").x


def fit_check(check, lessons, score):
    """Lessons with other defects repeat the sound ones, so they are left out."""
    scores_of = concept_scores if check == "C4" else example_scores
    chosen = [row for row in lessons if row["must_fail"] in ([], [check])]
    data = [(row, scores_of(row, score), bool(row["must_fail"])) for row in chosen]
    right = {True: [], False: []}
    for topic in sorted({row["topic"] for row in chosen}):
        thresholds = fit(check, [entry for entry in data if entry[0]["topic"] != topic])
        for row, scores, fails in (entry for entry in data if entry[0]["topic"] == topic):
            right[fails].append((chance(check, scores, thresholds, 1e-6) < 0.5) == fails)
            print(f"  {row['id']:<42}{'' if right[fails][-1] else 'WRONG':<7}{np.round(scores, 1).tolist()}")
    caught, passed = (f"{sum(right[fails])}/{len(right[fails])}" for fails in (True, False))
    print(f"{check}, each topic held out in turn: caught {caught}, sound passed {passed}")
    return fit(check, data)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pairs", type=Path, help="rows of an easy `lesson` and its harder `sources`, for C2")
    parser.add_argument("--lessons", type=Path, help="rows of `id`, `topic`, `lesson` and `must_fail`")
    parser.add_argument("--cases", type=Path, help="a folder of cases, as for `evaluate`")
    parser.add_argument("--answers", type=Path, default=Path("answers.jsonl"), help="keeps the model's scores")
    parser.add_argument("--write", action="store_true", help=f"save the result in {FILE.name}")
    args = parser.parse_args()

    values = json.loads(FILE.read_text(encoding="utf-8"))
    if args.pairs:
        values["difficulty"] = round(fit_difficulty(rows(args.pairs)), 3)
    lessons = rows(args.lessons) if args.lessons else []
    for case in load_cases(args.cases) if args.cases else []:
        lessons.append(
            {"id": case.id, "topic": case.case.topic, "lesson": case.case.text, "must_fail": [*case.must_fail]}
        )
    if lessons:
        score = saved_scorer(args.answers)
        thresholds = [*fit_check("C4", lessons, score), *fit_check("C5", lessons, score)]
        values |= {name: round(float(value), 1) for name, value in zip(NAMES, thresholds, strict=True)}
    print(json.dumps(values))
    if args.write:
        FILE.write_text(json.dumps(values, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
