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
_UNITS = {
    "A": ("ampere", "electric current"),
    "V": ("volt", "voltage"),
    "Ω": ("ohm", "resistance"),
    "W": ("watt", "power"),
    "J": ("joule", "energy"),
    "N": ("newton", "force"),
}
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
            if regular:
                rest_too = [getInflection(word, tense)[0] if rest[0] == "and" != word else word for word in rest]
                table[getInflection(formal[3:], tense)[0]] = " ".join([getInflection(verb, tense)[0], *rest_too])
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


def in_number(phrase: str, plural: bool) -> str:
    """A noun phrase in the singular or plural."""
    *rest, last = phrase.split()
    if not words.is_noun(last):
        return phrase
    return " ".join([*rest, getInflection(words.lemma(last), "NNS" if plural else "NN")[0]])


def plainer(text: str, keep: Container[str]) -> str:
    """`keep` holds the base forms of the subject's own words."""
    for formal, plain in _plain_words().items():
        if formal in text.lower() and words.lemma(formal) not in keep:
            text = re.sub(rf"\b({re.escape(plain)}['’]s) {re.escape(plain)}\b", r"\1", swap(text, formal, plain))
    return text


def unletter(text: str, letters: Container[str]) -> str:
    """'The voltage V' is just 'the voltage' away from its formula, and a lone 'resource B' is 'another resource'."""
    if "=" in text:
        return text
    text = re.sub(r"(?<=[a-z]{4}) ([A-Z])(?=[ ,.])", lambda found: "" if found[1] in letters else found[0], text)
    return (
        text if re.search(r"[a-z] A\b", text) else re.sub(r"\b(resource|point|place|server) B\b", r"another \1", text)
    )


def spell_units(text: str) -> str:
    """'2.5 A' becomes '2.5 amperes'."""
    return re.sub(rf"(?<=\d) ({'|'.join(_UNITS)})(?![\w/])", lambda found: f" {_UNITS[found[1]][0]}s", text)


def unit_meaning(term: str) -> list[str]:
    """A small model mixes units up, so code explains the common ones."""
    found = [(unit, measure) for unit, measure in _UNITS.values() if unit == words.key(term)]
    return [
        f"{'An' if unit[0] in 'ao' else 'A'} {unit} is the unit for measuring {measure}." for unit, measure in found
    ]


def upper(text: str) -> str:
    return text[:1].upper() + text[1:]


def tidy(text: str) -> str:
    """Mends the article and the capital that a grammar can force wrongly on a definition's first words."""
    text = re.sub(r"^An (?=[b-df-gj-np-tv-z])", "A ", re.sub(r"^A (?=[aeio][a-z])", "An ", text))
    return upper(text)


def drop_aside(text: str, term: str) -> str:
    """The text without any brackets that hold the term."""
    return re.sub(rf" \([^()]*\b{re.escape(term)}\b[^()]*\)", "", text)


def _lower(text: str) -> str:
    """Names keep their capital."""
    first = text.split()[0]
    return (
        text[:1].lower() + text[1:]
        if first.istitle() and (words.readings(first) or first.lower() in words.FUNCTION_WORDS)
        else text
    )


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
    if found := re.fullmatch(
        rf"((?:{_LINKS}|to|in|for(?! example| instance)|during) [^,]+), (?:then )?([^,]+)\.", sentence, re.IGNORECASE
    ):
        if not re.search(r"\b(?:it|they|this|its|their|them)\b", found[2]):
            yield f"{upper(found[2])} {_lower(found[1])}."
    elif found := re.fullmatch(
        rf"([^,]+?)(?<!only)(?<!even)(?<!just),? ((?:{_LINKS}) (?!of|it|they)[^,]+)\.", sentence
    ):
        yield f"{upper(found[2])}, {_lower(found[1])}."
    if (short := re.sub(r"(?<=\w) that (?:is|are) (?=given|\w+ed (?:to|by|in|from|as)\b)", " ", sentence)) != sentence:
        yield short
    if (bare := re.sub(r" \([a-z][^()]* [^()]* [^()]*\)", "", sentence)) != sentence:
        yield bare
