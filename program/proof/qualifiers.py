"""Finds a rewrite that is surer than its source: a hedge, a limit or a condition left out, or an 'always' put in."""

import re
from collections import Counter
from collections.abc import Iterator

from knowledge.sentences import split_sentences
from program.proof.numbers import find_numbers, values
from program.proof.words import FUNCTION_WORDS, clauses, content, stem, tokens, word_set

_AMOUNT = word_set("most many some several few certain numerous")
_DEGREE = word_set("mostly mainly largely primarily chiefly partly partially nearly almost slightly")
_FREQUENCY = word_set(
    "often usually sometimes typically generally normally frequently commonly occasionally rarely seldom tend tends"
)
_CHANCE = word_set("may might can could probably possibly perhaps likely potentially")
HEDGES = _AMOUNT | _DEGREE | _FREQUENCY | _CHANCE
# Any hedge may stand in for any other. These plainer words stand in only for their own sort.
_PLAINER = {
    _AMOUNT: "lot various majority multiple common main",
    _DEGREE: "main about near close little bit much",
    _FREQUENCY: "usual common normal typical general example main",
    _CHANCE: "possible able chance help let allow guess predict expect example",
}
# These only look like hedges: "you can", "can be used", "the most", "how many", the month of May.
_NO_HEDGE = re.compile(
    r"(?:(?<=\byou )|(?<=\bwe )|(?<=\bone )|(?<=\bthat they )|(?<=\bthat it ))can\b"
    r"|\bcan(?= be (?:\w+ly )?(?:used|found|seen|written|expressed|calc))"
    r"|\b(?:the|at) most\b|\b(?:how|as|too|so|the) (?:many|often)\b|\bmore (?:often|likely)\b|(?-i:(?<=\w )May)\b"
    r"|\b(?:can|could)(?: ?not|n?['’]t)\b",
    re.IGNORECASE,
)
_LIMIT = re.compile(
    r"\b(?:about|approximately|roughly|nearly|almost|around|up to|at least|at most|(?:more|less|fewer) than) \W?$", re.I
)
_LIMITING = word_set(
    "about approximately roughly nearly almost around up least most than over under close near limit maximum minimum"
)
_UNIVERSALS = word_set("all always every everything everyone everybody anything anyone never only entirely completely")
_TOTAL = _UNIVERSALS | word_set("any each whole entire no not none nothing just solely alone must fully total whenever")
_CONDITION = re.compile(r"\b(?<!even )(?<!as )(?:if|unless|provided that|as long as|only when)\b([^,;.]+)", re.I)
_CONDITIONAL = word_set("if unless when whenever once until where suppose imagine say provided long case otherwise")


def overstatements(statement: str, evidence: str) -> Iterator[str]:
    """The reasons, if any, why a statement is surer than its evidence."""
    for rule in (_hedges, _limits, _conditions, _universals):
        yield from rule(statement, evidence)


def _stems(words: list[str]) -> list[str]:
    return [stem(word) for word in words if word not in FUNCTION_WORDS and word not in HEDGES]


def _hedges(statement: str, evidence: str) -> Iterator[str]:
    """Each hedge that a sentence retells needs a softener of its own there."""
    parts, known = clauses(_NO_HEDGE.sub(" ", evidence)), set(tokens(evidence))
    for sentence in split_sentences(statement):
        said = tokens(sentence)
        needed = [
            hedge
            for words in parts
            for at, hedge in enumerate(words)
            # "May often fail" needs one softener, not two.
            if hedge in HEDGES and not (at and words[at - 1] in HEDGES)
            if _is_retold(words, at, set(_stems(said)), parts)
        ]
        plainer = {stem(word) for sort, words in _PLAINER.items() if sort & set(needed) for word in words.split()}
        offered = [w for w in said if w in needed or (w not in known and (w in HEDGES or stem(w) in plainer))]
        if len(offered) < len(needed):
            yield f"The source says '{next(iter(Counter(needed) - Counter(offered)))}', and this leaves it out."


def _is_retold(words: list[str], at: int, kept: set[str], parts: list[list[str]]) -> bool:
    """Whether a sentence, whose stems are `kept`, retells the very words that the hedge at `at` limits."""
    after = _stems(words[at + 1 :])
    limited, shared = set(after[:2]) & kept, set(_stems(words)) & kept
    # The source may say the same thing elsewhere with no hedge.
    rivals = [part for part in parts if part is not words and limited <= set(_stems(part)) and not HEDGES & set(part)]
    unhedged = any(len(set(_stems(part)) & kept) >= len(shared) for part in rivals)
    return bool(limited) and len(shared) >= min(2, len(kept), len(after)) and not unhedged


def _limits(statement: str, evidence: str) -> Iterator[str]:
    if not set(tokens(statement)) & _LIMITING:
        numbers = find_numbers(evidence)
        exact = {number.value for number in numbers if not _LIMIT.search(evidence[: number.start])}
        for number in numbers:
            if number.value in values(statement) - exact - {1}:
                yield f"The source does not give {number.text} as an exact figure."


def _conditions(statement: str, evidence: str) -> Iterator[str]:
    kept = set(content(statement))
    if set(tokens(statement)) & (_CONDITIONAL | _CHANCE | _FREQUENCY):
        return
    for sentence in (part for whole in split_sentences(evidence) for part in whole.split("; ")):
        for found in _CONDITION.finditer(sentence):
            outcome = set(content(sentence.replace(found[0], " ")))
            condition = set(content(found[1])) - outcome
            elsewhere = set(content(evidence.replace(sentence, " ")))
            if condition and not condition & kept and len(kept & (outcome - elsewhere)) > max(1, len(kept) / 2):
                yield f"The source says this only '{found[0].strip()}'."


def _universals(statement: str, evidence: str) -> Iterator[str]:
    known = set(tokens(evidence))
    for word in tokens(statement):
        if word in _UNIVERSALS and not known & _TOTAL and (known & HEDGES or word in ("always", "never", "only")):
            yield f"The source does not say '{word}'."
