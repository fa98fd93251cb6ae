"""What is known of single English words: their base form, and how common they are."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from lemminflect import getAllLemmas
from wordfreq import zipf_frequency

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_NOT_PROSE = re.compile(r"`[^`]*`|\$[^$\s][^$]*[\\^_][^$]*\$|\S*(?:://|@)\S*|\b\w+(?:[./_]\w{2,})+|\w*\d\w*")

# Frequencies are on the Zipf scale: 3 is once in a million words, 4 is ten times, 5 a hundred times.
COMMON = 4.3
FUNCTION_WORDS = frozenset(
    """a about above after again all also although always am an and another any anything are as at be because been
    before being below between both but by can cannot could did do does doing done down during each either else even
    ever every everything few for from had has have having he her here hers him his how however i if in inside instead
    into is it its itself just least less let like many may me might more most much must my neither never next no nor
    not nothing now of off often on once one only onto or other others our out over own per same shall she should
    since so some someone something sometimes still such than that the their theirs them themselves then there these
    they this those though three through thus to too two under unless until up upon us usually very was we were what
    when where whether which while who whom whose why will with within without would yet you your""".split()  # noqa: SIM905
)


@cache
def word_list(name: str) -> tuple[str, ...]:
    """The comma-separated entries of a file in lists/."""
    lines = (files(__package__) / "lists" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return tuple(entry.strip() for line in lines if line[:1] != "#" for entry in line.split(",") if entry.strip())


def mask(text: str) -> str:
    """Blank out code, formulas, addresses and numbers, keeping every offset."""
    return _NOT_PROSE.sub(lambda found: "#" * len(found[0]), text)


def find_words(text: str) -> list[re.Match[str]]:
    return list(_WORD.finditer(mask(text)))


def tokens(text: str) -> list[str]:
    return [found[0] for found in find_words(text)]


def _bare(word: str) -> str:
    return re.sub(r".+n['’]t$", "not", re.sub(r"['’](s|re|ve|ll|d|m)$", "", word.lower()))


@lru_cache(maxsize=100_000)
def readings(word: str) -> dict[str, tuple[str, ...]]:
    """The base forms of a word, by part of speech. Empty for a word that the dictionary lacks."""
    return dict(getAllLemmas(_bare(word)))


@lru_cache(maxsize=100_000)
def lemma(word: str) -> str:
    """One base form for all inflections of a word, in lower case."""
    word, known = _bare(word), readings(word)
    if word in FUNCTION_WORDS:
        return known.get("AUX", (word,))[0]
    if known:
        return (known.get("NOUN") or known.get("VERB") or next(iter(known.values())))[0]
    plural = len(word) > 3 and re.search(r"[^su]s$", word) and not word.endswith("sis")
    return word[:-1] if plural else word


def bases(word: str) -> set[str]:
    """Every base form that a word may have: 'left' is itself, and also 'leave'."""
    return {_bare(word), lemma(word), *(base for forms in readings(word).values() for base in forms)}


def is_noun(word: str) -> bool:
    known = readings(word)
    return _bare(word) not in FUNCTION_WORDS and ("NOUN" in known or not known)


@cache
def _household() -> frozenset[str]:
    return frozenset(word_list("everyday"))


@lru_cache(maxsize=100_000)
def frequency(word: str) -> float:
    """How familiar a word is. Things like 'kettle' are seldom written about, yet every learner knows them."""
    forms = {_bare(word), lemma(word)}
    found = max(zipf_frequency(form, "en") for form in forms)
    return max(found, COMMON + 0.5) if forms & _household() else found


@cache
def _familiar() -> frozenset[str]:
    return frozenset(word_list("familiar")) | _household() | FUNCTION_WORDS


@lru_cache(maxsize=100_000)
def is_familiar(word: str) -> bool:
    """Learned early. Frequency does not show that: 'policy' is printed far more often than 'puddle'."""
    return not _familiar().isdisjoint(bases(word))


def is_everyday(word: str) -> bool:
    return frequency(word) >= COMMON


def is_household(word: str) -> bool:
    return lemma(word) in _household()


def content(text: str) -> list[str]:
    """The base forms of the words that carry meaning."""
    return [lemma(word) for word in tokens(text) if len(word) > 1 and _bare(word) not in FUNCTION_WORDS]


def key(term: str) -> str:
    """The same for every spelling of a term: 'Staging areas' and 'staging-area'."""
    return " ".join(map(lemma, tokens(term)))


def names(texts: list[str]) -> set[str]:
    """The base forms of words that are only ever written with a capital: people, places and products."""
    inside: set[str] = set()
    opening: set[str] = set()
    lower = set()
    for text in texts:
        for found in find_words(text):
            word = found[0]
            if word[0].islower():
                lower.add(lemma(word))
            elif not is_acronym(word):
                first = not re.search(r"[\w,#]\s*$", text[: found.start()][-4:])
                (opening if first else inside).add(lemma(word))
    return (inside | {word for word in opening if not readings(word)}) - lower


def is_acronym(word: str) -> bool:
    return bool(re.fullmatch(r"(?![IVX]+$)[a-z]?[A-Z]{2,6}(?:['’]?s)?", word))
