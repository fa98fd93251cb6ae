"""Edits that code can make safely: everyday words for formal ones, and long sentences split or turned round.

Whatever comes out is proved like any other wording.
"""

import re
from collections.abc import Container, Iterator
from functools import cache
from importlib.resources import files

from lemminflect import getInflection

from knowledge.sentences import split_sentences
from program.checks import words

_TENSES = ("VB", "VBZ", "VBG", "VBD")
_SUBJECT = r"(?:the|an?|it|they|this|you|we|its|their|each|some|most)\b"
_LINKS = "when|if|because|after|before|once|while|unless"
_SPLITS = (
    (re.compile(rf"(?:, and|;) (?={_SUBJECT})"), ". "),
    (re.compile(rf",? (but|so) (?={_SUBJECT})"), r". \1 "),
    (re.compile(r" because (?!of)"), ". This is because "),
)


@cache
def _plain_words() -> dict[str, str]:
    lines = (files(__package__) / "plain_words.txt").read_text(encoding="utf-8").splitlines()
    table = {}
    for formal, plain in (entry.split("=") for line in lines[1:] for entry in line.split(", ")):
        verb, *rest = plain.split()
        for tense in _TENSES if formal.startswith("to ") else ():
            regular = tense != "VBD" or getInflection(verb, "VBD")[0] == getInflection(verb, "VBN")[0]
            if (regular and "and" not in rest) or tense == "VB":
                table[getInflection(formal[3:], tense)[0]] = " ".join([getInflection(verb, tense)[0], *rest])
        table |= {} if formal.startswith("to ") else {formal: plain}
    return table


def swap(text: str, old: str, new: str) -> str:
    """Puts one phrase for another outside code and quotations, and mends the article and the capital."""

    def put(found: re.Match[str]) -> str:
        before = text[: found.start()]
        if before.count("`") % 2 or len(re.findall('["“”]', before)) % 2:
            return found[0]
        article = ("an " if re.match(r"[aeio]|un|up", new) else "a ") if found[1] else ""
        return upper(article + new) if re.search(r"(^|[.?!] )$", before) and found[0][0].isupper() else article + new

    return re.sub(rf"(?<![\w-])(an? )?{re.escape(old)}(?![\w-])", put, text, flags=re.IGNORECASE)


def like(phrase: str, written: str) -> str:
    """A noun phrase in the singular or plural, as the word that it replaces is."""
    *rest, last = phrase.split()
    if not (words.is_noun(last) and words.is_noun(written.split()[-1])):
        return phrase
    plural = written.endswith("s") and words.key(written) != written.lower()
    return " ".join([*rest, getInflection(words.lemma(last), "NNS" if plural else "NN")[0]])


def plainer(text: str, keep: Container[str]) -> str:
    """`keep` holds the base forms of the subject's own words."""
    for formal, plain in _plain_words().items():
        if formal in text.lower() and words.lemma(formal) not in keep:
            text = swap(text, formal, plain)
    return text


def upper(text: str) -> str:
    return text[:1].upper() + text[1:]


def _lower(text: str) -> str:
    """Names keep their capital."""
    first = text.split()[0]
    return text[:1].lower() + text[1:] if first.istitle() and words.readings(first) else text


def recast(text: str) -> Iterator[str]:
    """The text with one of its sentences split in two, turned round, or rid of an aside."""
    sentences = split_sentences(text)
    for at, sentence in enumerate(sentences):
        for edited in _recast(sentence) if not re.search('["“”]', sentence) else ():
            yield " ".join([*sentences[:at], edited, *sentences[at + 1 :]])


def _recast(sentence: str) -> Iterator[str]:
    conditional = re.search(rf"\b(?:{_LINKS})\b", sentence, re.IGNORECASE)
    for pattern, joint in _SPLITS:
        found = pattern.search(sentence)
        # A condition would reach only the first half, and a list's last comma joins no clauses.
        if found and not (conditional and conditional.start() < found.start()) and "," not in sentence[: found.start()]:
            first, second = sentence[: found.start()], found.expand(joint)[2:] + sentence[found.end() :]
            if min(len(first.split()), len(second.split())) > 3:
                yield f"{first}. {upper(second)}"
    if found := re.fullmatch(rf"((?:{_LINKS}|to|in|for|during) [^,]+), (?:then )?([^,]+)\.", sentence, re.IGNORECASE):
        if not re.search(r"\b(?:it|they|this|its|their|them)\b", found[2]):
            yield f"{upper(found[2])} {_lower(found[1])}."
    elif found := re.fullmatch(rf"([^,]+?),? ((?:{_LINKS}) (?!of|it|they)[^,]+)\.", sentence):
        yield f"{upper(found[2])}, {_lower(found[1])}."
    if (bare := re.sub(r" \([a-z][^()]* [^()]* [^()]*\)", "", sentence)) != sentence:
        yield bare
