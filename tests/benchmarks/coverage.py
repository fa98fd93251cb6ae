"""Measures whether each topic draws on the right document, and whether an uncovered one ends as NO_SOURCES.

    python -m tests.benchmarks.coverage FOLDER CASES.jsonl

All of FOLDER goes into a fresh library. Each case is {"topic", "sources": [the files that it may draw on]}, with no
files for an uncovered topic. A case with "given": FILE passes that file as --source instead of using the library.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from knowledge.embedding import Embedder
from knowledge.library import Library
from program.gather import gather, read_documents
from program.models.models import Models
from program.settings import Settings
from signatures.errors import NoSources
from signatures.runs import Request


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", type=Path)
    arguments = parser.parse_args()
    right, total = Counter(), Counter()
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), chroma_url=None, model="local")
        embedder, runner = Embedder(settings.embedding_model), Models(settings).runner()
        Library(settings.home).add(read_documents([str(arguments.folder)], settings, print))
        for case in map(json.loads, arguments.cases.read_text(encoding="utf-8").splitlines()):
            given = [str(arguments.folder / case["given"])] if "given" in case else []
            try:
                material = gather(Request(topic=case["topic"], sources=given, web=False), settings, embedder, runner)
                drawn = {source.name for source in material.sources}
            except NoSources:
                drawn = set()
            expected = set(case["sources"])
            group = f"{'given' if given else 'library'} {'covered' if expected else 'uncovered'}"
            correct = drawn <= expected and bool(drawn) == bool(expected)
            right[group] += correct
            total[group] += 1
            if not correct:
                print(f"miss ({group}): {case['topic']} -> {', '.join(sorted(drawn)) or 'NO_SOURCES'}")
    print(json.dumps({group: f"{right[group]}/{count}" for group, count in total.items()}))


if __name__ == "__main__":
    main()
