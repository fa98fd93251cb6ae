"""What code can see in a rewrite and entailment overlooks: numbers, names, negation and qualifiers."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from knowledge.sentences import split_sentences
from program.proof.numbers import find_numbers, is_rounded, values
from program.proof.qualifiers import overstatements
from program.proof.words import CODE, FUNCTION_WORDS, clauses, commonness, content, opposites, stem, tokens, word_set
from signatures.patterns import Pattern


class Fault(NamedTuple):
    pattern: Pattern
    reason: str


NEGATIONS = word_set("not no never none neither nor nothing nobody without")
# Words that a plain "not" may honestly stand for.
_NEGATIVE = re.compile(
    r"\b(?:un(?!der|i[tvoqf])|non|dis(?!t|c[ou][vs]|pl)|in(?=[acdefsv]\w+(?:ble|ent|ate|ect|ive|id)\b)|im(?=poss|mu|pr)"
    r"|ir(?=r)|il(?=l\w)|mis)\w+|\b\w+less\b|\b(?:fail|lack|prevent|avoid|stop|refus|reject|ignor|omit|exclu|except"
    r"|forbid|prohibit|den(?:y|i)|absen|rather|instead|only|rarely|hardly|seldom|few|free|empty|wrong|false|myth|ban"
    r"|oppos|resist|boycott|block|skip|outside|beyond|hid|differ|same|constant|keep|stay|remain|optional|zero|little"
    r"|los[est]|miss)\w*"
)
_SET_ASIDE = re.compile(
    r"\b((?:mov\w+|went|goe?s?) beyond|unlike|instead of|rather than) ((?:(?! by )[^,;.:()])+)", re.IGNORECASE
)
# "A before B" is "B after A", and "up" is often half of a verb.
_TWO_SIDED = word_set(
    "before after earlier later first last up down above below buy sell more most right left new same"
)


def find_fault(statement: str, evidence: str) -> Fault | None:
    """The first way in which the statement departs from its evidence."""
    rules = (_code, _numbers, _names, _negation, _opposites, _equality, _contrast, _qualifiers)
    return next((fault for rule in rules for fault in rule(statement, evidence)), None)


def _code(statement: str, evidence: str) -> Iterator[Fault]:
    known = " ".join(evidence.replace("`", "").split())
    for code in CODE.findall(statement):
        if not re.search(rf"(?<![\w-]){re.escape(' '.join(code.split()))}(?![\w-])", known):
            yield Fault(Pattern.CHANGED_NAME, f"The source does not have `{code}`.")


def _numbers(statement: str, evidence: str) -> Iterator[Fault]:
    known = values(evidence)
    unused = {number.value for number in find_numbers(evidence)} - values(statement)
    for number in find_numbers(statement):
        # "One" is often an article, and a small count may be of things that the source lists.
        counted = number.in_words and (number.value == 1 or (number.value < 6 and not unused - {1}))
        if number.value not in known and not counted and not is_rounded(number, statement, known):
            yield Fault(Pattern.CHANGED_NUMBER, f"The source does not give the number {number.text}.")
    for sentence in split_sentences(statement) if unused else ():
        for value, count in Counter(_digits(sentence)).items():
            if count > _digits(evidence).count(value) > 0:
                yield Fault(Pattern.CHANGED_NUMBER, f"The number {value:g} stands where the source has another.")


def _digits(text: str) -> list[float]:
    return [number.value for number in find_numbers(text) if not number.in_words]


def names(text: str, openers: bool = True) -> Iterator[str]:
    """Capitalised words and abbreviations. With `openers`, also a rare word that opens a sentence."""
    for sentence in split_sentences(CODE.sub("code", text)):
        for found in re.finditer(r"(?<![\w'’])[A-Z][^\W\d_]+", sentence):
            inside = re.search(r"[\w,] \(?$|\w[-/(]$", sentence[: found.start()])
            word = found[0].casefold()
            if word not in FUNCTION_WORDS and (inside or found[0][1].isupper() or (openers and commonness(word) < 3)):
                yield found[0]


def is_named(name: str, text: str) -> bool:
    """'Britain' is named by 'British', and 'US' by 'United States'."""
    words, word = tokens(text), name.casefold()
    initials = "".join(re.findall(r"\b[A-Z]", text))
    capitals = {other[:4] for other in re.findall(r"\b[A-Z][a-z]{4,}", text)}
    related = len(name) > 5 and name[:4] in capitals
    return stem(word) in map(stem, words) or word.rstrip("s") in words or name.rstrip("s") in initials or related


def _names(statement: str, evidence: str) -> Iterator[Fault]:
    for name in names(statement):
        if not is_named(name, evidence):
            yield Fault(Pattern.CHANGED_NAME, f"The source does not name {name} here.")


def _negated(text: str, reach: int) -> Iterator[tuple[str, list[str]]]:
    """Each negation, with the stems of the first content words after it in its clause."""
    for words in clauses(re.sub(r"\bnot (?:only|just)\b|\bor not\b|\bno matter\b", " ", text, flags=re.IGNORECASE)):
        for at, word in enumerate(words):
            if word in NEGATIONS:
                yield word, [stem(after) for after in words[at + 1 :] if after not in FUNCTION_WORDS][:reach]


def _always_negated(word: str, text: str) -> bool:
    return content(text).count(word) <= sum(word in scope for _, scope in _negated(text, 3))


def _sounds_negative(text: str, other: str) -> bool:
    """Whether the text holds a negation, or a negative word that the other text lacks."""
    shared = set(content(other))
    return bool(NEGATIONS & set(tokens(text))) or any(stem(w) not in shared for w in _NEGATIVE.findall(text.lower()))


def _negation(statement: str, evidence: str) -> Iterator[Fault]:
    for word, scope in _negated(statement, 3):
        if set(scope) & set(content(evidence)) and not _sounds_negative(evidence, statement):
            yield Fault(Pattern.NEGATION, f"The source does not say '{word}' here.")
    for word, scope in _negated(evidence, 2):
        kept = scope and all(w in content(statement) and _always_negated(w, evidence) for w in scope)
        if kept and not _sounds_negative(statement, evidence):
            yield Fault(Pattern.NEGATION, f"The source says '{word}' here, and this does not.")


def _opposites(statement: str, evidence: str) -> Iterator[Fault]:
    """One word turned round. Two at once ('less light, less sugar'), or one with a 'not', may keep the meaning."""
    said, known = tokens(statement), tokens(evidence)
    roots = set(map(stem, known))
    turned = [
        (word, other)
        for word in said
        for other in opposites(word)
        # A source that has both ends, "larger" and "smaller", may be saying "bigger".
        if stem(word) not in roots and other in known and other not in said and not set(opposites(other)) & set(known)
    ]
    if len(turned) == 1 and not NEGATIONS & {*said, *known} and turned[0][0] not in _TWO_SIDED:
        yield Fault(Pattern.CONTRADICTED, f"The source says '{turned[0][1]}', not '{turned[0][0]}'.")


def _contrast(statement: str, evidence: str) -> Iterator[Fault]:
    """The source names something only to set it aside, and the statement takes it for the thing itself."""
    for found in _SET_ASIDE.finditer(evidence):
        aside = set(content(found[2])) - set(content(evidence.replace(found[2], "")))
        contrasts = _sounds_negative(statement, "") or re.search(r"\b(?:but|than|while|whereas|past)\b", statement)
        if len(aside & set(content(statement))) > 1 and not contrasts:
            yield Fault(Pattern.CONTRADICTED, f"The source says '{found[1]}' of this, and sets it aside.")


def _qualifiers(statement: str, evidence: str) -> Iterator[Fault]:
    return (Fault(Pattern.DROPPED_QUALIFIER, reason) for reason in overstatements(statement, evidence))


def _equality(statement: str, evidence: str) -> Iterator[Fault]:
    """Entailment takes 'equal to' for a plain way of saying 'proportional to'."""
    looser = re.search(r"\b(?:proportional|related|similar|linked|close) to\b", evidence)
    equates = r"\b(?:equals?|equivalent|identical|the same)\b"
    if looser and re.search(equates, statement) and not re.search(f"{equates}|=", evidence):
        yield Fault(Pattern.CONTRADICTED, f"The source says '{looser[0]}', which is not 'equal to'.")
