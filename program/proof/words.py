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
_OPPOSITES = """more/less more/fewer most/least bigger/smaller larger/smaller large/small higher/lower high/low
highest/lowest wider/narrower longer/shorter faster/slower fast/slow quickly/slowly stronger/weaker strong/weak
hotter/colder warmer/cooler hot/cold easier/harder better/worse cheaper/dearer heavier/lighter thicker/thinner
oldest/newest older/newer old/new first/last before/after earlier/later top/bottom above/below up/down inside/outside
increase/decrease increases/decreases increased/decreased rise/fall rises/falls rose/fell raises/lowers gains/loses
gain/lose grows/shrinks adds/removes add/subtract multiply/divide multiplies/divides multiplied/divided
absorbs/releases absorb/release opens/closes open/closed starts/stops allows/prevents attract/repel
permanent/temporary permanently/temporarily positive/negative directly/inversely same/different always/never
supported/opposed accepted/rejected won/lost buy/sell input/output public/private left/right north/south east/west
current/old modern/old recent/old cheap/expensive safe/dangerous true/false"""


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


@lru_cache(maxsize=5_000)
def opposites(word: str) -> list[str]:
    pairs = [pair.split("/") for pair in _OPPOSITES.split()]
    return [other for pair in pairs if word in pair for other in pair if other != word]


def commonness(word: str) -> float:
    """From 0 (unheard of) to about 7 ('the'). Everyday words are above 4."""
    return float(zipf_frequency(word, "en"))


def join(texts: list[str]) -> str:
    """Several passages as one, each ending as a sentence does."""
    texts = [" ".join(text.split()) for text in texts]
    return " ".join(text if re.search(r"[.!?:][\"”’')]*$", text) else f"{text}." for text in texts if text)
