"""Finds the numbers in a text, whether in digits or in words."""

import re
from dataclasses import dataclass

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_SMALL = {word: n for n, word in enumerate(_ONES.split())} | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "bn": 1e9}
# Words that give a number without being one: "doubles" bears out "two times".
_IMPLIED = {
    **{word: (n,) for n, word in enumerate(_ORDINALS.split(), 1)},
    **dict.fromkeys(("twice", "double", "doubles", "doubled", "doubling", "both", "pair", "couple"), (2,)),
    **dict.fromkeys(("triple", "triples", "tripled"), (3,)),
    **dict.fromkeys(("half", "halves", "halved"), (0.5, 50, 2)),
    "quarter": (0.25, 25, 4),
    "decade": (10,),
    "century": (100,),
    "fortnight": (2, 14),
    "single": (1,),
}
_WORDS = "|".join(sorted([*_SMALL, *_SCALES], key=len, reverse=True))
_SCALE = "|".join(_SCALES)
NUMBER = re.compile(
    r"(?:(?<![\d)%] )(?<![\w)%–-])(?P<minus>[-−]))?(?<![\d_])(?<!\d\.)"
    r"(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*|(?<![\w.)])\.\d+)"
    rf"(?:[ -](?P<scale>{_SCALE})\b|(?P<short>(?-i:k|m|bn))\b)?"
    rf"|\b(?P<words>(?:{_WORDS})(?:(?:[ -]|(?:(?<=hundred)|(?<=thousand)) and )(?:{_WORDS}))*)\b",
    re.IGNORECASE,
)
_ROUGH = re.compile(r"(?:about|around|roughly|nearly|almost|approximately|close to|≈|~)\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class Number:
    text: str
    value: float
    start: int
    end: int
    step: float = 1.0
    """The value of its last digit: 0.01 for 8.17, a million for '3 million'."""

    @property
    def in_words(self) -> bool:
        return self.text[0].isalpha()

    @property
    def roundness(self) -> float:
        """The value of its last digit that is not a closing zero: 100 for 2,300."""
        digits = f"{abs(self.value):.0f}"
        return self.step if self.step < 1 else max(self.step, 10.0 ** min(len(digits) - len(digits.rstrip("0")), 30))


def find_numbers(text: str) -> list[Number]:
    numbers = []
    for found in NUMBER.finditer(text):
        if found["words"]:
            numbers.append(Number(found[0], _spelled(found["words"]), *found.span()))
            continue
        whole, *decimals = found["digits"].replace(",", "").split(".")
        # 'm' is a million after a currency sign, and metres elsewhere.
        short = found["short"] if found["short"] != "m" or text[: found.start()].endswith(tuple("$£€")) else ""
        scale = _SCALES.get((found["scale"] or "").lower()) or _SHORT_SCALES.get(short, 1)
        value = float(f"{whole}.{''.join(decimals)}") * scale * (-1 if found["minus"] else 1)
        numbers.append(Number(found[0], round(value, 12), *found.span(), scale / 10 ** min(len("".join(decimals)), 30)))
    return numbers


def _spelled(words: str) -> float:
    total = group = 0.0
    for word in re.findall(r"\w+", words.lower()):
        if word in _SMALL:
            group += _SMALL[word]
        elif word in ("dozen", "hundred"):
            group = (group or 1) * _SCALES[word]
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
    return total + group


def values(text: str) -> set[float]:
    """Every number that a text states or implies."""
    found = {number.value for number in find_numbers(text)}
    found |= {value for word in re.findall(r"[a-z]+", text.lower()) for value in _IMPLIED.get(word, ())}
    found |= {int(digits) * 1e6 for digits in re.findall(r"\b(\d{1,4})m\b", text)}
    # "1765–66" holds 1766.
    return found | {int(start + end) for start, end in re.findall(r"\b(\d\d)\d\d[–-](\d\d)\b", text)}


def is_rounded(number: Number, text: str, exact: set[float]) -> bool:
    """Whether the text offers the number as a rough figure, and one of `exact` rounds to it."""
    room = min(number.roundness / 2, abs(number.value) / 20)
    return bool(_ROUGH.search(text[: number.start])) and any(abs(value - number.value) <= room for value in exact)
