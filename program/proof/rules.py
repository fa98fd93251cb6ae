"""What code can see in a rewrite and entailment overlooks: numbers, names, negation and qualifiers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from knowledge.sentences import split_sentences
from program.proof.numbers import find_numbers, is_rounded, values
from program.proof.words import CODE, FUNCTION_WORDS, commonness, content, stem, tokens, word_set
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
    r"|oppos|resist|boycott|block|skip|outside|beyond|hid|differ|same|constant|keep|stay|remain|optional|zero|little)\w*"
)
_AMOUNT = word_set("most many some several few certain majority numerous various mostly mainly largely primarily")
_FREQUENCY = word_set(
    "often usually sometimes typically generally normally frequently commonly occasionally rarely seldom tend tends"
)
_CHANCE = word_set("may might can could probably possibly perhaps likely potentially")
_ROUGHNESS = word_set("about approximately roughly nearly almost around")
HEDGES = _AMOUNT | _FREQUENCY | _CHANCE
_SOFTENERS = HEDGES | word_set("lot lots main possible able common usual normal typical chance try help helps example")
UNIVERSALS = word_set("all always every everything everyone everybody anything anyone never only entirely completely")
_TOTAL = UNIVERSALS | word_set("any each whole entire no not none nothing just solely alone must fully total whenever")
_CONDITION = re.compile(r"\b(?<!even )(?<!as )(?:if|unless|provided that|as long as|only when)\b([^,;.]+)", re.I)
_CONDITIONAL = word_set(
    "if unless when whenever once until where suppose imagine say provided long case cases otherwise"
)
_REACH = 3


def find_fault(statement: str, evidence: str) -> Fault | None:
    """The first way in which the statement departs from its evidence."""
    rules = (_code, _numbers, _names, _negation, _qualifiers, _conditions, _universals)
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


def names(text: str) -> Iterator[str]:
    """Capitalised words. One that opens a sentence counts only if it is also rare, or an abbreviation."""
    for sentence in split_sentences(CODE.sub("code", text)):
        for found in re.finditer(r"(?<![\w'’])[A-Z][^\W\d_]+", sentence):
            opens = not re.search(r"[\w,] \(?$|[\w][-/(]$", sentence[: found.start()])
            word = found[0].casefold()
            if word not in FUNCTION_WORDS and (not opens or found[0][1].isupper() or commonness(word) < 3):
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


def _governed(text: str, triggers: frozenset[str], reach: int = _REACH) -> Iterator[tuple[str, list[str]]]:
    """Each trigger word, with the stems of the first content words after it in its clause."""
    text = re.sub(r"\bnot (?:only|just)\b|\b(?:whether )?or not\b|\bno matter\b", " ", text, flags=re.I)
    for clause in re.split(r"[,;:()—]|[.!?](?:\s|$)|\b(?:but|because|so|while|whereas)\b", text):
        words = tokens(clause)
        for at, word in enumerate(words):
            if word in triggers:
                yield word, [stem(after) for after in words[at + 1 :] if after not in FUNCTION_WORDS][:reach]


def _only_under(word: str, text: str, triggers: frozenset[str]) -> bool:
    """Whether every use of a stem in the text follows one of the triggers."""
    return content(text).count(word) <= sum(word in scope for _, scope in _governed(text, triggers))


def _sounds_negative(text: str, other: str) -> bool:
    """Whether the text holds a negation, or a negative word that the other text lacks."""
    shared = set(content(other))
    return bool(NEGATIONS & set(tokens(text))) or any(stem(w) not in shared for w in _NEGATIVE.findall(text.lower()))


def _negation(statement: str, evidence: str) -> Iterator[Fault]:
    for word, scope in _governed(statement, NEGATIONS):
        if set(scope) & set(content(evidence)) and not _sounds_negative(evidence, statement):
            yield Fault(Pattern.NEGATION, f"The source does not say '{word}' here.")
    for word, scope in _governed(evidence, NEGATIONS, reach=2):
        kept = scope and all(w in content(statement) and _only_under(w, evidence, NEGATIONS) for w in scope)
        if kept and not _sounds_negative(statement, evidence):
            yield Fault(Pattern.NEGATION, f"The source says '{word}' here, and this does not.")


def _qualifiers(statement: str, evidence: str) -> Iterator[Fault]:
    said, kept = set(tokens(statement)), content(statement)
    # These are not hedges: "you can", "can be found", "the most", "how many", the month of May.
    plain = re.sub(
        r"\b(?:you|we|one|that|which) can\b|\bcan be (?:\w+ly )?(?:used|found|seen|written|expressed|calculated)"
        r"|\b(?:the|at) most\b|\b(?:how|as|too|so) (?:many|often)\b|\bmore (?:often|likely)\b|(?-i:(?<=\w )May)\b",
        " ",
        evidence,
        flags=re.I,
    )
    for word, scope in _governed(plain, HEDGES, reach=2):
        scope = scope[:1] if word in _AMOUNT else scope
        hedged = [w for w in scope if w in kept and _only_under(w, plain, HEDGES)]
        # A softener that the statement took from elsewhere in the source does not stand in for this one.
        if (
            hedged
            and word not in said
            and not any(said & _SOFTENERS - set(tokens(evidence)) or _hedged(statement, hedged))
        ):
            yield Fault(Pattern.DROPPED_QUALIFIER, f"The source says '{word}', and this leaves it out.")
    for number in find_numbers(evidence):
        before = tokens(evidence[: number.start])[-2:]
        limit = before[-1:] and before[-1] in _ROUGHNESS or " ".join(before) in ("up to", "at least", "more than")
        bare = not said & (_ROUGHNESS | word_set("up least than over under most close near more less limit maximum"))
        if limit and bare and not number.in_words and number.value in values(statement):
            yield Fault(Pattern.DROPPED_QUALIFIER, f"The source does not give {number.text} as an exact figure.")


def _hedged(statement: str, words: list[str]) -> list[bool]:
    return [bool(set(scope) & set(words)) for _, scope in _governed(statement, _SOFTENERS, reach=5)]


def _conditions(statement: str, evidence: str) -> Iterator[Fault]:
    kept = set(content(statement))
    if set(tokens(statement)) & (_CONDITIONAL | _CHANCE | _FREQUENCY):
        return
    for sentence in split_sentences(evidence):
        for found in _CONDITION.finditer(sentence):
            outcome = set(content(sentence.replace(found[0], " ")))
            condition = set(content(found[1])) - outcome
            elsewhere = set(content(evidence.replace(sentence, " ")))
            if condition and not condition & kept and len(kept & outcome - elsewhere) > max(1, len(kept) / 2):
                yield Fault(Pattern.DROPPED_QUALIFIER, f"The source says this only '{found[0].strip()}'.")


def _universals(statement: str, evidence: str) -> Iterator[Fault]:
    known = set(tokens(evidence))
    for word in tokens(statement):
        if word in UNIVERSALS and not known & _TOTAL and (known & HEDGES or word in ("always", "never", "only")):
            yield Fault(Pattern.DROPPED_QUALIFIER, f"The source does not say '{word}'.")
