"""Checks the sums that a text works out, whether in symbols or in words."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise, product, takewhile
from typing import NamedTuple

from program.proof.numbers import Number, find_numbers
from program.proof.rules import Fault
from program.proof.words import FUNCTION_WORDS
from signatures.patterns import Pattern

# A sentence is reduced to a string of signs, with 'n' for each number and '|' for anything else.
_SIGNS = {
    "+": r"\+|\bplus\b|\badded to\b",
    "-": r"−|(?<= )[-–](?= )|(?<=\d)-(?=\d[\d.,]* ?=)|\bminus\b|\btake away\b",
    "*": r"[×*·⋅]|(?<![a-z])x(?= ?[$£€(\d])|\btimes\b(?! (?:a|an|per|each|as|more|the)\b)|\bmultiplied by\b",
    "/": r"÷|/(?= ?[$£€(\d])|\bdivided by\b",
    "^": r"\^",
    "=": r"[=≈]|\b(?:is equal to|equals?|which is|that is|is|are|gives?(?: you| us)?|makes?|comes to|leaves"
    r"|(?:to|and(?: you| we)?|you|we) gets?)\b",
    "%": r"%|\bper ?cent\b",
    "(": r"\(",
    ")": r"\)",
    "": r"[$£€`]|\b(?:about|around|roughly|nearly|almost|exactly|just|only|approximately)\b"
    r"|, (?=which is|and \w* ?get)",
    "u": r"°?[^\W\d_]+(?:/[^\W\d_]+)?[²³]?",
    "|": r"\S",
}
_SIGN = re.compile("|".join(f"({pattern})" for pattern in _SIGNS.values()), re.IGNORECASE)
_N = r"[$£€]?\d[\d,]*(?:\.\d+)?%?(?: [a-z]+)??"
_SPOKEN = [
    (rf"\b(?:multipl\w+) ({_N}) (?:by|and) ({_N})", r"\1 × \2"),
    (rf"\b(?:divid\w+) ({_N}) by ({_N})", r"\1 ÷ \2"),
    (rf"\badd\w* ({_N}) (?:and|to) ({_N})", r"\1 + \2"),
    (rf"\b(?:subtract\w*|takes?) ({_N}) (?:away )?from ({_N})(?=\W)", r"\2 − \1"),
    (r"(?<=\d)(%| percent) of (?=[$£€]?\d)", "% × "),
    (r"\bhalf of (?=[$£€]?\d)", "0.5 × "),
    (r"(?<=\d)²|(?<=\d) squared\b", "^2"),
    (r"(?<=\d)³|(?<=\d) cubed\b", "^3"),
    (r"(?<=\b10)[⁻⁰¹⁴-⁹][⁰¹²³⁴-⁹]*", " ?"),
]
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_ROUGH = re.compile(r"≈|\b(?:about|around|roughly|nearly|almost|approximately|round\w+)\b", re.IGNORECASE)
_NOT_DECIMAL = re.compile(r"\b(?:binary|hexadecimal|octal|base \d+|mod(?:ulo)?|remainder|left over|mistake)\b", re.I)
_PREFIXED = re.compile(r"[kmcµμ][agjlmsvwω]|(?:kilo|milli|centi|micro|mega|giga)\w+|[kmgt]b")
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "month": 2628e3, "year": 31536e3}
_LONGEST = 60


class Token(NamedTuple):
    sign: str
    number: Number | None = None
    unit: str = ""


def wrong_sum(text: str) -> Fault | None:
    """The first sum in a text whose stated result is wrong, allowing for rounding, percent and a change of unit."""
    if _NOT_DECIMAL.search(text):
        return None
    for pattern, symbols in _SPOKEN:
        text = re.sub(pattern, symbols, text, flags=re.IGNORECASE)
    tokens = list(_tokens(text))
    signs = "".join(token.sign for token in tokens)
    for chain in re.finditer(r"[-+*/^%()n=?]+", signs):
        sides = [tokens[chain.start() :][slice(*side.span())] for side in re.finditer(r"[^=]+", chain[0])]
        for left, right in pairwise(sides):
            if fault := _compare(left, right, rough=bool(_ROUGH.search(text))):
                return fault
    return None


def _tokens(text: str) -> Iterator[Token]:
    numbers = find_numbers(text)
    starts = [*(number.start for number in numbers), len(text)]
    yield from (Token(sign) for sign, _ in _signs(text, 0, starts[0]))
    for number, end in zip(numbers, starts[1:], strict=True):
        signs = _signs(text, number.end, end)
        units = [word for _, word in takewhile(_is_unit, signs[:2])]
        # "2x" is algebra, "9:30" a time, "one half" a fraction and "a 3 x 4 grid" a size.
        other = re.match(
            r"[abcnxyz]\b(?! ?\d)|:\d|[ -](?:half|third|quarter|\w+th)s?\b(?<!month)(?<!months)", text[number.end :]
        )
        other = other or re.search(r"\d:$|\b[Aa]n? \d+ ?[x×] ?$", text[: number.start])
        yield Token("?" if other else "n", number, units[0].lower().removesuffix("s") if units else "")
        # Two numbers with only words between them are not one sum.
        yield from [Token(sign) for sign, _ in signs[len(units) :]] or [Token("|")]


def _signs(text: str, start: int, end: int) -> list[tuple[str, str]]:
    found = takewhile(lambda match: match.start() < end, _SIGN.finditer(text, start))
    return [(sign, match[0]) for match in found if (sign := list(_SIGNS)[(match.lastindex or 0) - 1])]


def _is_unit(found: tuple[str, str]) -> bool:
    sign, word = found
    return sign == "u" and (word in ("A", "s", "each") or word.lower() not in FUNCTION_WORDS)


def _compare(left: list[Token], right: list[Token], rough: bool) -> Fault | None:
    """`left` must be a calculation; `right` may be a number or a further calculation."""
    signs, scales = "".join(token.sign for token in left), _scales(left + right)
    stated = [token.number for token in right if token.number]
    mixes_units = len(_scales(left)) > 1 and re.search("[-+]", signs)
    if signs.count("n") < 2 or not stated or mixes_units:
        return None
    if re.match(r"n%?\(", "".join(token.sign for token in right)):
        right = list(takewhile(lambda token: token.sign != "(", right))  # a remark in brackets follows the result
    worked, results = _values(left), _values(right)
    if not worked or not results:
        return None
    # "2 + 3 = 5 × 2 = 10" is loose, but it is how people carry a result forward.
    results.append(stated[0].value)
    if any(
        _agrees(value * scale, result, stated[0], rough) for value, scale, result in product(worked, scales, results)
    ):
        return None
    return Fault(Pattern.WRONG_ARITHMETIC, f"{_shown(left)} is {worked[0]:,.10g}, not {_shown(right)}.")


def _shown(side: list[Token]) -> str:
    signs = {"*": " × ", "/": " ÷ ", "+": " + ", "-": " − "}
    return "".join(token.number.text if token.number else signs.get(token.sign, token.sign) for token in side)


def _scales(tokens: list[Token]) -> list[float]:
    """A result may be in other units than its terms: 0.003 A is 3 mA, and 120 minutes are 2 hours."""
    units = {token.unit for token in tokens if token.unit}
    scales = [1e2, 1e3, 1e6] if len(units) > 1 and any(map(_PREFIXED.fullmatch, units)) else []
    scales += [100] if units & {"cent", "pence"} else []
    times = [_SECONDS[unit] for unit in units if unit in _SECONDS]
    scales += [max(times) / min(times)] if len(times) > 1 else []
    return [1.0, *scales, *(1 / scale for scale in scales)]


def _agrees(value: float, result: float, stated: Number, rough: bool) -> bool:
    error = abs(value - result)
    share = abs(result / stated.value) if stated.value else 1
    if math.isclose(value, result, rel_tol=1e-9, abs_tol=1e-15) or (rough and error <= stated.roundness * share / 2):
        return True
    # Without "about", only digits that would not fit may be rounded or cut, and the result must stay close.
    step = stated.step * share
    return error < step * 0.999 and error <= abs(value) / (10 if stated.step < 1 else 50)


def _values(side: list[Token]) -> list[float]:
    """What a side may come to: '5%' is 5 in '5 ÷ 100 × 100 = 5%' and 0.05 in '5 ÷ 100 = 5%'."""
    if len(side) > _LONGEST or side[0].sign in "+-*/^" or any(token.sign == "?" for token in side):
        return []
    source = " ".join(f"({number.value!r})" if number else sign for sign, number, _ in side).replace("^", "**")
    while source.count("(") > source.count(")") and source.startswith("( "):
        source = source[2:]
    while source.count("(") != source.count(")") and source.endswith((" (", " )")):
        source = source[:-2]
    readings = [re.sub(r"(\([^()]+\)) %", form, source) for form in (r"(\1/100)", r"\1")]
    readings.append(re.sub(r"([-+]) (\([^()]+\)) %$", r"* (1 \1 \2/100)", source))  # "$50 + 10%" is 55
    values = []
    for reading in dict.fromkeys(readings):
        with suppress(SyntaxError, ArithmeticError, ValueError):
            values.append(_evaluate(ast.parse(reading.replace(") ( ", ") * ( "), mode="eval").body))
    return [value for value in values if math.isfinite(value)]


def _evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=float() | int() as value):
            return float(value)
        case ast.UnaryOp(op=ast.USub()):
            return -_evaluate(node.operand)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            return _OPERATORS[type(node.op)](_evaluate(node.left), _evaluate(node.right))
    raise ValueError("not arithmetic")
