"""Fits the two tests of an uncited sentence, 'refuted' and 'new claim', and measures them on held-out topics.

python -m tests.benchmarks.fit_uncited --lessons L.jsonl --sentences S.jsonl [--texts T.jsonl ...] --sources FOLDER

--lessons are whole lessons, some with one wrong passage; --sentences are labelled one by one; of --texts only
the sound ones are learned from. Our own lessons in data/ are used too, and so are the TC fixtures. --sources holds the
public sources that some of ours name.
"""

import argparse
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from program.checks.text import parse_lesson
from program.proof.doubts import IMPRESSION, Doubt
from program.proof.uncited import Uncited
from tests.benchmarks.cases import Labelled, read_fixtures, read_planted, read_set
from tests.benchmarks.fitting import DATA, PROOF, save, weigh_states
from tests.benchmarks.saved import saving_prover

FOLDS = 5
STRENGTH = 0.003
FALSE_ALARMS = {"new claim": 0.04, "refuted": 0.02}
"""The share of sound lessons that each test's threshold may fail."""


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


def labelled(items: list[Scored], one_by_one: str) -> list[tuple[Scored, Doubt, bool]]:
    """Each doubt once, with whether its sentence is wrong."""
    sound = {text for item in items if not item.case.wrong for text in item.sentences}
    rows = {
        (text, doubt.test): (item, doubt, item.case.wrong and text not in sound)
        for item in items
        if item.is_lesson or item.case.group == one_by_one or not item.case.wrong
        for text, doubt in item.doubts
    }
    return list(rows.values())


def fit_impression(rows: list[tuple[Scored, Doubt, bool]]) -> dict:
    """Right and wrong count alike within each set, so that a set's style earns nothing."""
    both = {item.case.group for item, _, wrong in rows if wrong}
    rows = [row for row in rows if row[1].state is not None and (row[0].is_lesson or row[0].case.group in both)]
    kinds = [(item.is_lesson, wrong) for item, _, wrong in rows]
    counts = Counter(kinds)
    importance = [len(rows) / len(counts) / counts[kind] for kind in kinds]
    states = np.array([doubt.state for _, doubt, _ in rows])
    return {IMPRESSION: weigh_states(states, [wrong for _, wrong in kinds], STRENGTH, importance)}


def fit(items: list[Scored], one_by_one: str) -> dict:
    """A model is too sure of its own data, so the signs are weighed by impressions that were fitted on other topics."""
    rows = labelled(items, one_by_one)
    unseen = {fold: fit_impression([row for row in rows if row[0].fold != fold]) for fold in {i.fold for i in items}}
    tests: dict = {"format": 1}
    for test, allowed in FALSE_ALARMS.items():
        signs, wrong = zip(*((d.all_signs(unseen[i.fold]), w) for i, d, w in rows if d.test == test), strict=True)
        model = LogisticRegression(max_iter=1000).fit([list(row.values()) for row in signs], wrong)
        tests[test] = {"weights": dict(zip(signs[0], model.coef_[0].round(3).tolist(), strict=True))}
        worst = [
            max((doubt.score(tests | unseen[item.fold]) for _, doubt in item.doubts if doubt.test == test), default=-9)
            for item in items
            if item.is_lesson and not item.case.must_fail
        ]
        tests[test]["threshold"] = round(float(np.quantile(worst, 1 - allowed)), 3)
    return tests | fit_impression(rows)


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
    parser.add_argument("--write", action="store_true", help=f"replace {PROOF.name}")
    args = parser.parse_args()
    prover = saving_prover(args.saved)

    items = [
        score(case, True, prover)
        for cases in (
            *(read_set(path, args.sources) for path in (DATA / "lessons.jsonl", args.lessons)),
            read_planted(args.sources),
            read_fixtures(),
        )
        for case in cases
        if case.sources
    ]
    items += [score(case, False, prover) for path in (args.sentences, *args.texts) for case in read_set(path)]
    # All texts on one source share a fold. The few sources of lessons are dealt out evenly.
    topics = list(dict.fromkeys(item.case.sources for item in items if item.is_lesson))
    for item in items:
        sources = item.case.sources
        item.fold = (topics.index(sources) if item.is_lesson else zlib.crc32("".join(sources).encode())) % FOLDS

    one_by_one = next(read_set(args.sentences)).group
    models = [fit([item for item in items if item.fold != fold], one_by_one) for fold in range(FOLDS)]
    report("Held-out topics", [(item, item.failed(models[item.fold])) for item in items], args.misses)
    model = fit(items, one_by_one)
    report("Fitted on all", [(item, item.failed(model)) for item in items], False)
    if args.write:
        save(PROOF, model)


if __name__ == "__main__":
    main()
