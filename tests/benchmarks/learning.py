"""Measures first drafts on unseen topics with no memory, with memory, and with memory and a compiled program.

    python -m tests.benchmarks.learning --lesson TOPIC SOURCE --lesson TOPIC SOURCE... [--saved FOLDER]

A lesson's memory is what the first drafts of the other lessons taught. The program is what `optimize` finds on the
fixtures, and it is measured even if it is not adopted. Your own memory and programs are neither read nor changed.
"""

import argparse
import json
import shelve
import tempfile
from pathlib import Path
from statistics import fmean

from delivery.terminal import progress
from optimize.cases import load_cases
from optimize.compile import compile_writer
from program.checks.form import check_form
from program.compiled import predictor_for
from program.gather import gather
from program.markdown import render
from program.settings import load_settings
from program.studio import Studio
from signatures.checks import Case
from signatures.lesson import Brief
from signatures.runs import Request
from tests.benchmarks.saved import saving_prover

FIGURES = ("findings", "rejected", "tokens", "words")


def first_draft(studio, runner, topic, spans):
    """What memory would learn from one draft, and its figures."""
    brief, tokens = Brief(topic=topic, pitfalls=studio.failures.pitfalls()), runner.usage.output_tokens
    lesson = studio.generator(brief=brief, spans=spans, runner=runner)
    case = Case(text=render(lesson), topic=topic, spans=spans, statements=lesson.statements)
    checks = [*studio.evaluator(case=case, runner=runner).checks, check_form(case.text)]
    failed = [check for check in checks if check.status == "FAIL"]
    found = [finding.pattern for check in failed for finding in check.findings]
    figures = len(found), len(lesson.rejected), runner.usage.output_tokens - tokens, len(case.text.split())
    row = {"topic": topic, **dict(zip(FIGURES, figures, strict=True)), "found": found, "advice": brief.pitfalls}
    return (failed, lesson.rejected), row


def measure(studio, journal, lessons):
    runner, failures, means = studio.models.runner(journal=journal), {}, {}
    requests = [Request(topic=topic, sources=[source], web=False) for topic, source in lessons]
    sources = {request.topic: gather(request, studio.settings, studio.embedder, runner).spans for request in requests}

    def arm(name, memory):
        rows = []
        for topic, spans in sources.items():
            studio.failures.clear()
            for other in sources.keys() - {topic} if memory else []:
                studio.failures.learn(*failures[other])
            taught, row = first_draft(studio, runner, topic, spans)
            failures.setdefault(topic, taught)
            rows.append(row)
            print(json.dumps({"arm": name, **row}), flush=True)
        means[name] = {figure: round(fmean(row[figure] for row in rows), 1) for figure in FIGURES}

    arm("no memory", memory=False)
    arm("memory", memory=True)
    # The optimizer is given the memory of all the lessons, though none of their text.
    studio.failures.clear()
    for taught in failures.values():
        studio.failures.learn(*taught)
    report = compile_writer(studio, studio.models.runner(progress(), journal), load_cases(), [])
    print(report.model_dump_json(), flush=True)
    studio.generator.write = predictor_for(report.prompt)
    arm("memory and program", memory=True)
    print(json.dumps(means))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lesson", nargs=2, action="append", required=True, metavar=("TOPIC", "SOURCE"))
    parser.add_argument("--saved", type=Path, help="keeps the models' answers, so that a stopped measurement goes on")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        studio, saved = Studio(load_settings(home=home)), arguments.saved or Path(home)
        saved.mkdir(parents=True, exist_ok=True)
        studio.prover = saving_prover(saved / "encoders.db")
        studio.embedder = studio.prover.embedder
        with shelve.open(str(saved / "journal")) as journal:
            measure(studio, journal, arguments.lesson)


if __name__ == "__main__":
    main()
