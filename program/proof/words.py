"""Words as the proof rules see them: tokens, stems, and which of them carry meaning."""

import re
from functools import lru_cache

import snowballstemmer
from wordfreq import zipf_frequency

CODE = re.compile(r"`([^`]+)`")
WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:['’][^\W\d_]+)?")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = word_set(
    """a an the this that these those there here it its itself they them their themselves he him his she her we us our
    you your yours yourself i me my who whom whose which what when where why how and or but so because if then than as
    also too just very of in on at to from by with for into onto about over under up down out off through between is
    are was were be been being am do does did done have has had having can could may might will would shall should must
    not no nor some any each every all both either other others another such one ones more most many much own same now
    while until though although however therefore thus whether within upon s"""
)


def tokens(text: str) -> list[str]:
    """Lower-case words and numbers, with contractions opened."""
    text = re.sub(r"\b(?:cannot|can['’]t)\b", "can not", text.casefold())
    text = re.sub(r"n['’]t\b", " not", re.sub(r"\bwon['’]t\b", "will not", text))
    return [re.split("['’]", word)[0] for word in WORD.findall(text)]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one. British spellings meet American ones first.
    word = re.sub(r"(?<=\w{3})our(?=s?$|ed|ful)", "or", re.sub(r"(?<=\w{3})is(?=e[sd]?$|ing$|ation)", "iz", word))
    return str(snowballstemmer.stemmer("english").stemWord(word))


@lru_cache(maxsize=20_000)
def content(text: str) -> tuple[str, ...]:
    """The stems of the words that carry meaning, in order."""
    return tuple(stem(word) for word in tokens(text) if word not in FUNCTION_WORDS)


def clauses(text: str) -> list[list[str]]:
    """The tokens of each clause."""
    return [tokens(part) for part in re.split(r"[,;:.!?](?:\s|$)|[()—]|\b(?:but|because|so|while|whereas)\b", text)]


def commonness(word: str) -> float:
    """From 0 (unheard of) to about 7 ('the'). Everyday words are above 4."""
    return float(zipf_frequency(word, "en"))


def join(texts: list[str]) -> str:
    """Several passages as one, each ending as a sentence does."""
    texts = [" ".join(text.split()) for text in texts]
    return " ".join(text if re.search(r"[.!?:][\"”’')]*$", text) else f"{text}." for text in texts if text)
