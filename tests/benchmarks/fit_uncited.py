"""Fits the two tests of an uncited sentence, 'refuted' and 'new claim', and measures them on held-out topics.

python -m tests.benchmarks.fit_uncited --lessons L.jsonl --sentences S.jsonl [--texts T.jsonl ...] --sources FOLDER

--lessons are whole lessons, some with one wrong passage; --sentences are labelled one by one; of --texts only
the sound ones are learned from. The lessons in planted/ need their sources; the TC fixtures are used too.
"""

import argparse
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from program.checks.text import parse_lesson
from program.proof.doubts import FITTED, Doubt
from program.proof.uncited import Uncited
from tests.benchmarks.cases import Labelled, read_fixtures, read_planted, read_set
from tests.benchmarks.saved import saving_prover

FOLDS = 5
# A false alarm in one of a lesson's fifty sentences fails the whole lesson, so its sentences count for more.
LESSON_WEIGHT = 3
FALSE_ALARMS = {"new claim": 0.05, "refuted": 0.02}
"""The share of lessons with no C1 defect that each test's threshold may fail."""
MARGIN = 0.1
"""Scores differ a little between processors, so no known sound sentence may lie right at a threshold."""


@dataclass
class Scored:
    case: Labelled
    is_lesson: bool
    doubts: list[tuple[str, Doubt]]
    miscalculated: list[str]
    sentences: list[str]
    fold: int = 0

    def failed(self, tests: dict) -> list[str]:
        return self.miscalculated + [f"{doubt.test}: {text}" for text, doubt in self.doubts if doubt.upheld(tests)]


def score(case: Labelled, is_lesson: bool, prover) -> Scored:
    sentences = parse_lesson(case.text).sentences
    uncited = Uncited(sentences, dict.fromkeys(sentences), case.spans, prover)
    doubts = [(sentence.text, doubt) for sentence, doubt in uncited.novel() + uncited.opposed()]
    sums = [finding.reason for finding in uncited.miscalculated().values()]
    return Scored(case, is_lesson, doubts, sums, [sentence.text for sentence in sentences])


def fit(items: list[Scored], one_by_one: str) -> dict:
    """A model is too sure of its own data, so each threshold is set on lessons that its weights have not seen."""
    tests: dict = {"format": 1}
    for test, allowed in FALSE_ALARMS.items():
        worst = []
        for fold in {item.fold for item in items}:
            weights, bias = weigh(test, [item for item in items if item.fold != fold], one_by_one)
            worst += [
                max((bias + doubt.score(weights) for _, doubt in item.doubts if doubt.test == test), default=-9)
                for item in items
                if item.fold == fold and item.is_lesson and not item.case.wrong
            ]
        weights, bias = weigh(test, items, one_by_one)
        threshold = float(np.quantile(worst, 1 - allowed)) - bias + MARGIN
        tests[test] = {"weights": weights, "threshold": round(threshold, 3)}
    return tests


def weigh(test: str, items: list[Scored], one_by_one: str) -> tuple[dict[str, float], float]:
    sound = {text for item in items if not item.case.wrong for text in item.sentences}
    rows = {
        text: (doubt.signs, item.case.wrong and text not in sound, LESSON_WEIGHT if item.is_lesson else 1)
        for item in items
        if item.is_lesson or item.case.group == one_by_one or not item.case.wrong
        for text, doubt in item.doubts
        if doubt.test == test
    }
    signs, wrong, weight = zip(*rows.values(), strict=True)
    model = LogisticRegression(max_iter=1000).fit([list(row.values()) for row in signs], wrong, weight)
    return dict(zip(signs[0], model.coef_[0].round(3).tolist(), strict=True)), float(model.intercept_[0])


def report(title: str, results: list[tuple[Scored, list[str]]], misses: bool) -> None:
    print(title)
    for group in dict.fromkeys(item.case.group for item, _ in results):
        own = [(item.case, failed) for item, failed in results if item.case.group == group]
        caught = [bool(failed) for case, failed in own if case.wrong]
        passed = [not failed for case, failed in own if not case.wrong]
        balanced = f", balanced {(np.mean(caught) + np.mean(passed)) / 2:.2f}" if caught else ""
        print(f"  {group}: caught {sum(caught)}/{len(caught)}, passed {sum(passed)}/{len(passed)}{balanced}")
        for case, failed in own if misses else ():
            if bool(failed) != case.wrong:
                print(f"    {case.id}: {failed or 'missed'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for option in ("--lessons", "--sentences", "--sources"):
        parser.add_argument(option, type=Path, required=True)
    parser.add_argument("--texts", type=Path, nargs="*", default=[])
    parser.add_argument("--saved", type=Path, help="file that keeps model outputs between runs")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--write", action="store_true", help=f"replace {FITTED.name}")
    args = parser.parse_args()
    prover = saving_prover(args.saved)

    items = [
        score(case, True, prover) for case in [*read_set(args.lessons), *read_planted(args.sources), *read_fixtures()]
    ]
    items += [score(case, False, prover) for path in (args.sentences, *args.texts) for case in read_set(path)]
    # All texts on one source share a fold. The few sources of lessons are dealt out evenly.
    topics = list(dict.fromkeys(item.case.sources for item in items if item.is_lesson))
    for item in items:
        sources = item.case.sources
        item.fold = (topics.index(sources) if item.is_lesson else zlib.crc32("".join(sources).encode())) % FOLDS

    models = [fit([item for item in items if item.fold != fold], args.sentences.stem) for fold in range(FOLDS)]
    report("Held-out topics", [(item, item.failed(models[item.fold])) for item in items], args.misses)
    model = fit(items, args.sentences.stem)
    report("Fitted on all", [(item, item.failed(model)) for item in items], False)
    print(json.dumps(model, indent=1))
    if args.write:
        FITTED.write_text(json.dumps(model, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
