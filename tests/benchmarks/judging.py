"""Measures the judge on other authors' lessons.

python -m tests.benchmarks.judging accuracy [--lessons FILE.jsonl] [--sources FOLDER] [--misses]
python -m tests.benchmarks.judging repeat      the same verdicts 20 times, however the lesson is saved
python -m tests.benchmarks.judging speed       against one six-check call to the same model
"""

import argparse
import re
import textwrap
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

from program.settings import load_settings
from program.studio import Studio
from signatures.checks import SIX, Case
from tests.benchmarks.cases import read_set
from tests.benchmarks.fitting import DATA
from tests.benchmarks.speed import judge_in_one_call, load, timed

REPEATS = 20


def failed(studio, case, text=None):
    asked = Case(text=text or case.text, topic=case.topic, spans=case.spans)
    return frozenset(check.id for check in studio.evaluator(case=asked, runner=studio.models.runner()).failed)


def accuracy(cases, args):
    studio = Studio(load_settings())
    results = [(case, failed(studio, case)) for case in cases]
    exact = [case.must_fail <= got <= case.must_fail | case.may_fail for case, got in results]
    for (case, got), right in zip(results, exact, strict=True):
        if args.misses and not right:
            print(f"{case.id}: expected {sorted(case.must_fail)}, got {sorted(got)}")
    figures = {id: [id in got for case, got in results if id in case.must_fail] for id in SIX} | {
        "caught": [case.must_fail <= got for case, got in results if case.must_fail],
        "sound passed": [not got for case, got in results if not case.must_fail],
        "exact": exact,
    }
    print(", ".join(f"{name} {sum(hits)} of {len(hits)}" for name, hits in figures.items()))


def saved_otherwise(text):
    """As it is, with CRLF, wrapped at 50 columns, and with every heading renamed. Code is left alone."""
    parts = re.split(r"(```.*?```)", text, flags=re.DOTALL)

    def edited(pattern, change):
        return "".join(part if part.startswith("```") else re.sub(pattern, change, part) for part in parts)

    wrapped = edited(r"(?m)^[^#|\n].*", lambda line: textwrap.fill(line[0], 50, break_on_hyphens=False))
    return text, text.replace("\n", "\r\n"), wrapped, edited(r"(?m)^(#+) .*", r"\1 Part")


def repeat(cases, args):
    """The models forget what they have scored before each time, so every verdict is worked out anew."""
    case = next(case for case in cases if case.must_fail == {"C4"})
    studio, verdicts = Studio(load_settings()), Counter()
    for text in islice(cycle(saved_otherwise(case.text)), REPEATS):
        for remembered in (studio.embedder._seen, studio.prover.verifier._seen, studio.prover.reader._read):
            remembered.clear()
        verdicts[failed(studio, case, text)] += 1
    print(case.id, {", ".join(sorted(got)) or "all pass": count for got, count in verdicts.items()})


def speed(cases, args):
    """On the sound lesson that is nearest to 600 words, with the models loaded."""
    case = min((case for case in cases if not case.must_fail), key=lambda case: abs(len(case.text.split()) - 600))
    studio, sources = Studio(load_settings()), " ".join(span.text for span in case.spans if span.is_evidence)
    load(studio)
    _, ours = timed(lambda: failed(studio, case))
    _, plain = timed(lambda: judge_in_one_call(studio.models.runner(), case.text, sources))
    print(f"{case.id}, {len(case.text.split())} words: {ours:.1f} s against {plain:.1f} s, {plain / ours:.1f} times")


def main():
    measures = {measure.__name__: measure for measure in (accuracy, repeat, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--lessons", type=Path, default=DATA / "held-out.jsonl")
    parser.add_argument("--sources", type=Path, default=Path(), help="the folder of the public sources that they name")
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()
    measures[args.measure](list(read_set(args.lessons, args.sources)), args)


if __name__ == "__main__":
    main()
