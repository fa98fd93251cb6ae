"""Fits C2's limit: half way between the typical easy text and the typical hard one.

python -m tests.benchmarks.fit_language [--texts FILE.jsonl] [--write]
"""

import argparse
from pathlib import Path
from statistics import median

from program.checks.jargon import excused_terms
from program.checks.language import readings_of, stretches
from program.checks.text import parse_lesson
from tests.benchmarks.fitting import CHECKS, DATA, rows, save


def difficulty(row):
    lesson = parse_lesson(row["text"])
    return max(effort for effort, _ in stretches(readings_of(lesson, excused_terms(lesson, [], row["topic"]))))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--texts", type=Path, default=DATA / "graded.jsonl", help="rows of `topic`, `text` and `easy`")
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    easy, hard = ([difficulty(row) for row in rows(args.texts) if row["easy"] == kind] for kind in (True, False))
    limit = round((median(easy) + median(hard)) / 2, 3)
    passed, failed = sum(value <= limit for value in easy), sum(value > limit for value in hard)
    print(f"limit {limit}: passes {passed} of {len(easy)} easy texts, and fails {failed} of {len(hard)} hard ones")
    if args.write:
        save(CHECKS, {"difficulty": limit})


if __name__ == "__main__":
    main()
