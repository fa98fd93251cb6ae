"""Finds figures of speech, in any inflection."""

import re
from collections import defaultdict
from functools import cache

from program.checks.words import bases, find_words, word_list

_ARTICLES = {"a", "an", "the"}
_PERSON = re.compile(r"my|your|his|her|its|our|their|me|you|him|it|us|them|\w+sel(f|ves)|\w+['’]s")
_MAX_GAP = 3
# "Like a piece of cake" and "cut a piece of cake" mean what they say.
_LITERAL = {"like", "eat", "cut", "share", "buy", "bake", "each", "one", "imagine"}


@cache
def _by_first_word() -> dict[str, list[list[str]]]:
    table = defaultdict(list)
    for idiom in word_list("idioms"):
        first, *rest = idiom.split()
        table["a" if first in _ARTICLES else first.removesuffix("'s")].append(rest)
    return dict(table)


def _forms(word: str) -> set[str]:
    forms = bases(word) | {word.replace("’", "'")}
    return forms | (_ARTICLES if word in _ARTICLES else set()) | ({"~"} if _PERSON.fullmatch(word) else set())


def _end(pattern: list[str], forms: list[set[str]], at: int) -> int:
    """Where a match of `pattern` that begins at `at` ends, or 0."""
    if not pattern:
        return at
    if pattern[0] == "*":
        return max(_end(pattern[1:], forms, at + gap) for gap in range(_MAX_GAP + 1))
    return _end(pattern[1:], forms, at + 1) if at < len(forms) and pattern[0] in forms[at] else 0


def find_idioms(sentence: str) -> list[str]:
    """The idioms in a sentence, as they are written there."""
    words = find_words(sentence)
    forms = [_forms(word[0].lower()) for word in words]
    found, end = [], 0
    for at, word in enumerate(words):
        if at < end or any(_LITERAL & before for before in forms[max(at - 2, 0) : at]):
            continue
        patterns = (rest for form in forms[at] for rest in _by_first_word().get(form, ()))
        if end := max((_end(rest, forms, at + 1) for rest in patterns), default=0):
            found.append(sentence[word.start() : words[end - 1].end()])
    # "The muscle pulls, his leg swings" pulls nobody's leg.
    return [idiom for idiom in found if not re.search("[,;:]", idiom) or len(idiom.split()) > 3]
