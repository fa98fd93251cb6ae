"""What an uncited sentence is doing: stating something, or comparing, narrating, defining, asking or guiding."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal

from program.checks.text import Sentence
from program.proof.words import CODE, FUNCTION_WORDS, commonness, content, stem
from signatures.lesson import Kind

# A "step" is a sentence of a story without its people and numbers, and "background" a definition that is marked as
# not from the sources. Either may be refuted, but neither counts as a new claim.
Role = Literal["claim", "gloss", "background", "analogy", "story", "step", "aside"]
MOST_BACKGROUND = 5
_EVERYDAY = 4.4

_COMPARES = re.compile(
    r"\b(?:imagine|think of|think about|pretend|as if|analogy|similar to|picture of"
    r"|(?:is|are|it['’]s|works?|acts?|feels?|just|bit|little|much|something|rather) like)\b"
    r"|^(?:picture|like|just as|in the same way)\b"
    r"|\b(?:works?|does|do) (?:in )?the same (?:thing|way)\b|\bsame idea\b|, like (?:an?|the)\b",
    re.IGNORECASE,
)
_LOOKS_AHEAD = re.compile(r"\b(?:imagine|think|pretend|picture|like an?)\b", re.IGNORECASE)
_GLOSS = re.compile(
    r"\b(?:means?|meaning|called|call (?:it|this|them|these)|known as|stands for|short for|(?:its|another) name)\b"
    r"|^(?:\S+ ){1,4}(?:is|are) (?:an?|the|one|how|what|where|when)\b|^(?:this|these|that) (?:is|are)\b",
    re.IGNORECASE,
)
_DEFINES = re.compile(r"(?:\S+ ){1,7}(?:is|are|was|were|means?|stands? for|refers? to)\b\D*$")
_SIGNPOST = re.compile(
    r"\b(?:let us|let['’]s|(?:this|the (?:next|last|previous)|an earlier) (?:lesson|section|guide|chapter)"
    r"|(?:you|we) will (?:learn|see|look|use)|(?:tell|explain|say|teach)\b.*\b(?:friend|own words)"
    r"|(?:learn|read) (?:more|about)|you (?:now know|(?:have )?learned|saw)"
    r"|(?:figure|picture|table|unit|chapter|lesson) \d"
    r"|the (?:picture|diagram|drawing|video|slide)s?)\b|^(?:here (?:is|are)|(?:now|next),? (?:try|read))\b",
    re.IGNORECASE,
)
_PERSON = re.compile(r"\b(?:he|she|his|her|him)\b", re.IGNORECASE)
# "She picks": real people are told of in the past tense.
_SHE = re.compile(r"(?:He|She) [a-z]+s\b(?<! was)")
_ACTOR = re.compile(r"\b([A-Z][a-z]+)(?:(['’]s)\b|(?= (?:[a-z]+(?:s|ed)|is|and|can|will|had|took|made)\b))")
_SUM = re.compile(r"\d\W{0,2} ?[×÷*+−x/-] ?\W?\d[^=]{0,40}= ?\W?\d")
_CASE = re.compile(
    r"^(?:(?:now |let us |let['’]s )?(?:suppose|say|assume)|(?:for example|for instance), (?:if|suppose|you))\b",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"(?:In fact, |Also, |All |Every |Most )?([A-Za-z]+)")
_EQUATES = re.compile(r"(?:\S+ ){1,3}(?:is|are) (?:the|an?|that|this)\b")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]+\b")


def find_roles(sentences: Sequence[Sentence], kinds: Mapping[Sentence, Kind | None], known: Counter[str]) -> list[Role]:
    """`known` counts the stems of the sources' words, which tell an invented person from one of theirs."""
    people = set(_people([CODE.sub("code", sentence.text) for sentence in sentences], known))
    roles: list[Role] = []
    story = None
    for _, group in groupby(sentences, lambda sentence: sentence.block):
        block = list(group)
        text = " ".join(sentence.text for sentence in block)
        # Under a heading, a story runs to the next one. Elsewhere it needs some sign that it goes on.
        goes_on = story == block[0].section and (block[0].section or _PERSON.search(text) or block[0].item)
        story = story if goes_on else None
        opens = next((at for at, sentence in enumerate(block) if _COMPARES.search(sentence.text)), None)
        # A comparison runs to the end of its paragraph. One that looks back ("RAG is like that") began earlier.
        opens = 0 if opens and not _LOOKS_AHEAD.search(block[opens].text) else opens
        for at, sentence in enumerate(block):
            named = people & set(_CAPITALISED.findall(sentence.text))
            if named or _SHE.match(sentence.text) or _SUM.search(text) or _CASE.search(sentence.text):
                story = sentence.section
            kind = "background" if sentence.background else kinds.get(sentence)
            if kind == "background" and _DEFINES.match(sentence.text) and roles.count(kind) < MOST_BACKGROUND:
                roles.append("background")
            else:
                told = story is not None or kind == "example"
                likened = (opens is not None and at >= opens) or kind == "analogy"
                roles.append(_role(sentence.text, bool(named), told, likened, known))
    return roles


def _role(text: str, named: bool, told: bool, likened: bool, known: Counter[str]) -> Role:
    if text.rstrip("\"”’'").endswith("?") or _SIGNPOST.search(text):
        return "aside"
    if _COMPARES.search(text) or (likened and not _is_general(text, known)):
        return "analogy"
    if told and (named or not _is_general(text, known)):
        return "story" if named or re.search(r"\d", text) or _PERSON.search(text) else "step"
    return "gloss" if _GLOSS.search(text) else "claim"


def _is_general(text: str, known: Counter[str]) -> bool:
    """Whether a sentence steps out of its analogy or story, to speak of the subject in the sources' words."""
    found = _SUBJECT.match(text)
    if not found or re.search(r"\byour?\b", text) or _PERSON.search(text) or _SUM.search(text):
        return False
    if _EQUATES.match(text):  # "The pump is the battery" maps the analogy onto the subject.
        return False
    word, stems = found[1].lower(), content(text)
    of_the_subject = len(stems) > 3 and sum(known[root] > 1 for root in stems) >= 0.7 * len(stems)
    return (known[stem(word)] > 2 and commonness(word) < _EVERYDAY) or (of_the_subject and not re.search(r"\d", text))


def _people(texts: list[str], known: Counter[str]) -> Iterator[str]:
    """Names that the sources lack, of somebody who does or owns something and then comes back."""
    whole = " ".join(texts)
    lower = set(re.findall(r"\b[a-z]+\b", whole))
    for at, text in enumerate(texts):
        for name, owns in _ACTOR.findall(text):
            word = name.lower()
            new = word not in FUNCTION_WORDS and word not in lower and stem(word) not in known
            if new and (owns or whole.count(name) > 1 or _PERSON.search(" ".join(texts[at : at + 5]))):
                yield name
