"""Fits C4 and C5: the weights on tagged sentences, and then the thresholds on whole lessons of other topics.

python -m tests.benchmarks.fit_parts [--lessons MORE.jsonl] [--saved FILE]

It replaces parts.json, and the five thresholds in fitted.json.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from program.checks import concepts, example, parts
from program.checks.passages import Passage, paragraphs
from program.checks.text import parse_lesson
from tests.benchmarks.cases import read_fixtures, read_set
from tests.benchmarks.fitting import CHECKS, DATA, rows, save, weigh_states
from tests.benchmarks.saved import saving_prover
from tests.benchmarks.tagged import read_tagged

DECOYS = ("no-what", "no-why", "no-how", "no-case", "unfinished")
CASE = {"case", "result", "unfinished", "example"}
# For each part: the tags that show it, and those that are left out, since they may or may not.
TAGS = {
    "what": ({"what"}, {"about"}),
    "why": ({"why"}, {"no-case", "uses"}),
    "how": ({"how"}, CASE),
    "case": (CASE, set()),
}
SOFTNESS = 0.25
SOUND_WEIGHT = 3
"""Most lessons do not have a given defect, so a false alarm is the more costly mistake."""


def whole(text):
    return Passage(tuple(parse_lesson(text).sentences))


def tagged_passages():
    """(topic, passage, the tag of each sentence)"""
    for lesson in read_tagged():
        for passage in paragraphs(parse_lesson(lesson.without())):
            yield lesson.topic, passage, [lesson.tag_of(sentence) for sentence in passage.sentences]
        for tag in DECOYS:
            for passage in map(whole, lesson.decoy(tag)):
                yield lesson.topic, passage, [tag] * len(passage.sentences)
    for row in rows(DATA / "passages.jsonl"):
        passage, tag = whole(row["text"]), row["role"]
        # Only its first sentence is sure to be the definition.
        yield row["topic"], passage, [tag, *["about" if tag == "what" else tag] * (len(passage.sentences) - 1)]


def tagged_cases():
    """(topic, case, whether it is finished). A lesson's own case comes with its result and without."""
    for lesson in read_tagged():
        for cut in ((), ("result",)):
            told = [
                p for p in paragraphs(parse_lesson(lesson.without(*cut))) if CASE & {*map(lesson.tag_of, p.sentences)}
            ]
            yield lesson.topic, sum(told[1:], told[0]), not cut
    for topic, passage, tags in tagged_passages():
        if tags[0] in ("example", "unfinished"):
            yield topic, passage, tags[0] == "example"


def fit_weights(reader):
    passages, cases, fitted = list(tagged_passages()), list(tagged_cases()), {"format": 1}
    states = np.vstack(reader.states([parts.reading(passage, topic) for topic, passage, _ in passages]))
    tags = np.array([tag for *_, own in passages for tag in own])
    for part, (shown, unsure) in TAGS.items():
        sure = ~np.isin(tags, list(unsure))
        fitted[part] = weigh_states(states[sure], np.isin(tags[sure], list(shown)))
    ends = [parts.at_the_end(s) for s in reader.states([parts.reading(p, topic) for topic, p, _ in cases])]
    return fitted | {"finished": weigh_states(np.array(ends), [finished for *_, finished in cases])}


def concept_scores(case, reader):
    return [list(concepts.best_scores(parse_lesson(case.text), case.topic, reader).values())]


def example_scores(case, reader):
    found = example.cases(parse_lesson(case.text), case.topic, reader)
    ends = parts.rate(reader, [passage for passage, _ in found], case.topic, "finished")
    least = max((score for _, score in found), default=0) - example.LESSER
    rows = [(score, end) for (_, score), end in zip(found, ends, strict=True) if score > least]
    return rows or [(parts.ABSENT, parts.ABSENT)]


def chance(scores, thresholds, softness=SOFTNESS):
    """How likely a lesson is to pass: one of its rows of scores must clear every threshold."""
    return expit((np.array(scores) - thresholds) / softness).prod(axis=1).max()


def fit_thresholds(data):
    """Maximum likelihood, which leaves a margin on both sides. A few labels may be wrong."""

    def loss(thresholds):
        passes = np.array([chance(scores, thresholds) for _, scores in data])
        fails = np.array([bool(case.must_fail) for case, _ in data])
        return -np.where(fails, np.log(1.02 - passes), SOUND_WEIGHT * np.log(0.02 + passes)).sum()

    lowest = np.quantile([max(scores, key=min) for case, scores in data if not case.must_fail], 0.05, axis=0)
    return minimize(loss, lowest, method="Nelder-Mead").x


def fit_check(check, cases, scores_of, reader):
    """Lessons with other defects repeat the sound ones, so they are left out."""
    data = [(case, scores_of(case, reader)) for case in cases if case.must_fail <= {check}]
    right = {True: [], False: []}
    for topic in sorted({case.topic for case, _ in data}):
        thresholds = fit_thresholds([row for row in data if row[0].topic != topic])
        for case, scores in (row for row in data if row[0].topic == topic):
            right[bool(case.must_fail)].append((chance(scores, thresholds, 1e-6) < 0.5) == bool(case.must_fail))
    caught, passed = (f"{sum(right[fails])} of {len(right[fails])}" for fails in (True, False))
    print(f"{check}, each topic held out in turn: caught {caught}, sound passed {passed}")
    return fit_thresholds(data).round(2).tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--lessons", type=Path, nargs="*", default=[], help="more labelled lessons than our own")
    parser.add_argument("--saved", type=Path, help="file that keeps model outputs between runs")
    args = parser.parse_args()
    reader = saving_prover(args.saved).reader
    save(parts.WEIGHTS, fit_weights(reader))
    cases = [case for path in (DATA / "lessons.jsonl", *args.lessons) for case in read_set(path)]
    cases += read_fixtures()
    thresholds = fit_check("C4", cases, concept_scores, reader) + fit_check("C5", cases, example_scores, reader)
    save(CHECKS, dict(zip((*concepts.REQUIRED, "case", "finished"), thresholds, strict=True)))


if __name__ == "__main__":
    main()
