"""Times a checked lesson against the obvious design: one call writes the lesson and one call judges six checks.

    python -m tests.benchmarks.speed --topic T --source PATH

Both sides use the same model, engine and cleaned sources, and are timed with the models loaded. The baseline is asked
for a lesson as long as ours, gets a single attempt, and is timed whatever its verdict. Ours counts only if it SHIPPED.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import dspy
from pydantic import Field

from program.gather import gather
from program.pipeline import run_lesson
from program.rubric import PASSES_WHEN
from program.settings import load_settings
from program.studio import Studio
from signatures.runs import Request, Status
from signatures.tasks import Result, Task

VERDICT = Field(description="PASS or FAIL, then the words that show it, the reason and a fix")


class Order(Task):
    text: str


class Written(Result):
    lesson: str


class Verdicts(Result):
    c1: str = VERDICT
    c2: str = VERDICT
    c3: str = VERDICT
    c4: str = VERDICT
    c5: str = VERDICT
    c6: str = VERDICT


class WriteLesson(dspy.Signature):
    """Write a Markdown lesson for a beginner with limited English, using only the sources. It has: why it matters,
    what it is, five core concepts with an analogy each, how it works in order, a worked example, takeaways and
    next steps."""

    sources: str = dspy.InputField()
    tasks: list[Order] = dspy.InputField()
    results: list[Written] = dspy.OutputField()


class JudgeLesson(dspy.Signature):
    """Judge the lesson against the sources on each check of the rubric."""

    rubric: str = dspy.InputField()
    sources: str = dspy.InputField()
    tasks: list[Order] = dspy.InputField()
    results: list[Verdicts] = dspy.OutputField()


def timed(work):
    began = time.monotonic()
    return work(), time.monotonic() - began


def write_in_one_call(runner, topic, sources, words):
    order = Order(id="lesson", text=f"Write about {words} words on: {topic}", max_tokens=3 * words)
    return runner.ask("teacher", dspy.Predict(WriteLesson), [order], sources=sources)[0].lesson


def judge_in_one_call(runner, lesson, sources):
    rubric = "\n".join(f"{id}: {rule}" for id, rule in PASSES_WHEN.items())
    order = Order(id="verdicts", text=lesson, max_tokens=1200)
    return runner.ask("evaluator", dspy.Predict(JudgeLesson), [order], rubric=rubric, sources=sources)[0]


def load(studio):
    """Loads every model, on text that leaves nothing useful in any cache."""
    studio.embedder.encode(["Good morning."])
    studio.prover.entail([("It is morning.", "It is night.")])
    hello = Order(id="hello", text="Say hello.", max_tokens=2)
    studio.models.runner().ask("teacher", dspy.Predict(WriteLesson), [hello], optional=True, sources="")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--topic", required=True)
    parser.add_argument("--source", action="append", default=[])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        studio = Studio(load_settings(home=Path(home)))
        request = Request(topic=args.topic, sources=args.source, web=False, quiz=False, out=f"{home}/out")
        load(studio)
        record, ours = timed(lambda: run_lesson(studio, request))
        if record.status is not Status.SHIPPED:
            print(f"Our run ended {record.status}, so it does not count. {record.error or record.known_issues}")
            print(json.dumps({"run_ratio": None, "attempt_ratio": None}))
            return 1
        runner, words = studio.models.runner(), len(record.lesson.split("\n## Sources")[0].split())
        spans = gather(request, studio.settings, studio.embedder, runner).spans
        sources = " ".join(span.text for span in spans if span.is_evidence)
        lesson, writing = timed(lambda: write_in_one_call(runner, args.topic, sources, words))
        _, judging = timed(lambda: judge_in_one_call(runner, lesson, sources))

    baseline, first = writing + judging, record.attempts[0]
    print(f"ours: {words} words in {ours:.0f} s")
    for a in record.attempts:
        print(f"  {a.number}: write {a.write_seconds:.0f} s, judge {a.judge_seconds:.0f} s, {a.output_tokens} tokens")
    print(f"baseline: {len(lesson.split())} words, write {writing:.0f} s, judge {judging:.0f} s")
    print(json.dumps({"run_ratio": round(baseline / ours, 2), "attempt_ratio": round(baseline / first.seconds, 2)}))
    return 0


if __name__ == "__main__":
    sys.exit(main())
