"""Spoils one cited statement at a time in lessons that `run` wrote, and counts how many C1 catches.

python -m tests.benchmarks.spoilers RUN_FOLDER... [--each 5] [--seed 0] [--marks-only] [--misses]
"""

import argparse
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

from memory.proofs import read_proof
from program.checks.text import parse_lesson
from program.gather import read_documents
from program.markdown import render
from program.proof.accuracy import check_accuracy
from program.settings import load_settings
from signatures.checks import Case
from signatures.events import ignore
from tests.benchmarks.saved import saving_prover

COUNTS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
NAMES = ["Marconi", "Portugal", "Oracle", "Jefferson", "Lisbon", "NASA"]
ADDITIONS = [
    ", which was first shown in Germany.",
    ", and this saves a lot of money.",
    " because the law requires it.",
    ", and it works best at night.",
    ", which most experts now doubt.",
    ". This is the main cause of errors.",
]
QUALIFIER = (
    r"most|many|some|often|usually|sometimes|typically|generally|normally|mostly|mainly|nearly|almost|may|might|can"
)
NOUN = r"\b(?:[Tt]he|[Aa]n?|of|in|to|with|from|into|for) (?!the\b|an?\b|your?\b|th\w{2,3}\b|its?\b)([a-zA-Z]{4,})\b"


def replaced(text: str, found: re.Match, new: str) -> str:
    text = text[: found.start()] + new + text[found.end() :]
    return text[:1].upper() + text[1:] if not found.start() else text


def number(text: str, source: str, chance: random.Random) -> Iterator[str]:
    for found in re.finditer(r"\b\d+\b", text):
        yield replaced(text, found, str(int(found[0]) + chance.randint(1, 9)))
    for found in re.finditer(rf"\b(?:{'|'.join(COUNTS)})\b", text):
        yield replaced(text, found, chance.choice([count for count in COUNTS if count != found[0]]))


def name(text: str, source: str, chance: random.Random) -> Iterator[str]:
    pattern = r"(?<=[a-z,] )[A-Z][A-Za-z]+\b"
    others = [other for other in sorted({*re.findall(pattern, source)}) if other.lower()[:4] not in text.lower()]
    for found in re.finditer(pattern, text):
        yield replaced(text, found, chance.choice(chance.choice([others or NAMES, NAMES])))


def negation(text: str, source: str, chance: random.Random) -> Iterator[str]:
    if found := re.search(r" not\b(?! only| just)|(?<=can)not\b| never\b|(?<!ca)(?<!wo)n['’]t\b", text):
        yield replaced(text, found, "")
    else:
        for found in re.finditer(r"\b(?:is|are|was|were|can|will|should|must)\b", text):
            yield replaced(text, found, f"{found[0]} not")


def swap(text: str, source: str, chance: random.Random) -> Iterator[str]:
    """Two nouns that the source also uses change places, unless they stand in one list."""
    nouns = [found for found in re.finditer(NOUN, text) if found[1].lower() in source.lower()]
    for one, two in combinations(nouns, 2):
        between = text[one.end(1) : two.start(1)]
        if one[1].lower()[:4] != two[1].lower()[:4] and not re.fullmatch(r"( \w+)?(,|,? and|,? or)( \w+)? ", between):
            yield text[: one.start(1)] + two[1] + between + one[1] + text[two.end(1) :]


def added(text: str, source: str, chance: random.Random) -> Iterator[str]:
    yield text.rstrip(".:") + chance.choice(ADDITIONS)


def qualifier(text: str, source: str, chance: random.Random) -> Iterator[str]:
    """Only a qualifier that the source has too: without the writer's own, the statement is still true."""
    for found in re.finditer(
        rf"(?<!how )(?<!the )(?<!you )(?<!we )\b({QUALIFIER}) (?!of\b|not\b)", text, re.IGNORECASE
    ):
        if re.search(rf"\b(?:{QUALIFIER})\b", source, re.IGNORECASE):
            yield re.sub(r"(?<=s) be\b", " are", replaced(text, found, ""))


KINDS = [number, name, negation, swap, added, qualifier]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=5, help="spoilers of each kind in each lesson")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--marks-only", action="store_true", help="judge the Markdown without its proof.json")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--saved", type=Path, help="file that keeps model outputs between runs")
    args = parser.parse_args()
    prover, chance = saving_prover(args.saved), random.Random(args.seed)
    caught: dict[str, list[bool]] = defaultdict(list)

    for folder in args.folders:
        proof = read_proof(folder / "proof.json")
        documents = read_documents([source.location for source in proof.sources], load_settings(), print)
        case = Case(
            text="",
            spans=[span for document in documents for span in document.spans],
            statements=[] if args.marks_only else proof.lesson.statements,
        )

        def faults(lesson, case=case) -> set[str]:
            check, _ = check_accuracy(case, parse_lesson(render(lesson)), prover, SimpleNamespace(emit=ignore))
            return {finding.quote for finding in check.findings}

        before = faults(proof.lesson)
        print(f"{folder.name}: {len(before)} findings before spoiling", *(before if args.misses else ()), sep="\n  ")
        facts = [s for s in proof.lesson.statements if s.cites and s.kind != "code" and s.text not in before]
        everything = "\n".join(cite.quote for fact in facts for cite in fact.cites)
        for kind in KINDS:
            options = {
                fact.id: list(
                    kind(fact.text, everything if kind is name else " ".join(c.quote for c in fact.cites), chance)
                )
                for fact in facts
            }
            ids = [id for id, texts in options.items() if texts]
            for id in chance.sample(ids, min(args.each, len(ids))):
                lesson = proof.lesson.model_copy(deep=True)
                fact = next(statement for statement in lesson.statements if statement.id == id)
                sound, fact.text = fact.text, chance.choice(options[id])
                caught[kind.__name__].append(bool(faults(lesson) - before))
                if args.misses and not caught[kind.__name__][-1]:
                    print(
                        f"missed {kind.__name__}: {fact.text}\n  was: {sound}\n  cites: {[c.quote for c in fact.cites]}"
                    )

    caught["all"] = [hit for hits in caught.values() for hit in hits]
    for kind, hits in caught.items():
        print(f"{kind}: caught {sum(hits)} of {len(hits)} ({sum(hits) / len(hits):.2f})")


if __name__ == "__main__":
    main()
