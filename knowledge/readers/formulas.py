"""Formulas as plain text that keeps their meaning: I = V/R, 10^12, (a + b)/c, CO2."""

import re
import unicodedata
from xml.etree.ElementTree import Element

_RELATIONS = set("=≠≈≡∝<>≤≥≪≫→←↔⇌⇒⇔⟶∈∉⊂⊆×·⋅÷∪∩")
_SIGNS = set("+-−–±")
_ATOM = re.compile(r"[-−]?[\w.,′∞°$%]+(?:\^[-−]?\w+)?|\w*\([^()]*\)")
_FACTOR = re.compile(r"[-−]?(?:[\d.,$]+|[^\W\d](?:_\w+|\d*)|[A-Z]?[a-z]{3,}|\w*\([^()]*\))(?:\^[-−]?\w+)?")
_FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan)h?|log|ln|exp|lim|max|min|det|mod")
_ACCENTS = {
    "¯": "bar",
    "‾": "bar",
    "―": "bar",
    "_": "bar",
    "^": "hat",
    "ˆ": "hat",
    "→": "vec",
    "˙": "dot",
    "~": "tilde",
}
_SILENT = ("annotation", "annotation-xml", "mphantom", "none", "mprescripts")


def superscript(text: str) -> str:
    text = text.strip()
    if re.fullmatch(r"st|nd|rd|th|[+−–′″'°*†®™-]*", text):
        return text
    if text == "∘":
        return "°"
    return f"^{text}" if re.fullmatch(r"[-−–]?[\d.]+[+−-]?|[-−–]?\w", text) else f"^({text})"


def raised(before: str, text: str) -> str:
    """Raised text in prose: a power, or nothing where it is a footnote's number after a word."""
    is_note = re.search(r"(?:[^\W\d][.,;:]|[”\"]|[.,]\)|\)[.,]|\d{4}[.,])$", before) or (
        re.search(r"[a-z]{4}$", before) and text not in ("2", "3")
    )
    return "" if is_note and re.fullmatch(r"[\d,–*† ]+", text) else superscript(text)


def subscript(base: str, text: str) -> str:
    """What follows `base`: digits join a chemical symbol directly, anything else takes an underscore."""
    text = text.strip()
    if not text or (text.isdigit() and re.search(r"(?:[A-Z][a-z]?|\))$", base)):
        return text
    return f"_{text}" if text.isalnum() else f"_({text})"


def fraction(top: str, bottom: str) -> str:
    # 1/2a could be read two ways, so a product below the line is always bracketed.
    bottom = bottom.strip()
    return f"{group(top)}/{bottom if _FACTOR.fullmatch(bottom) else f'({bottom})'}"


def root(text: str, degree: str = "") -> str:
    return f"({text.strip()})^(1/{degree.strip()})" if degree.strip() else f"√({text.strip()})"


def group(text: str) -> str:
    text = text.strip()
    return text if _ATOM.fullmatch(text) else f"({text})"


def from_mathml(element: Element) -> str:
    # Bold and italic letters have code points of their own, which no word list knows.
    text = re.sub("[\U0001d400-\U0001d7ff]", lambda m: unicodedata.normalize("NFKC", m[0]), _text(element))
    return " ".join(re.sub("[\u2061-\u2064]", "", text).split())


def from_latex(source: str) -> str:
    """LaTeX that cannot be parsed stays as it was written, which loses nothing."""
    from latex2mathml.converter import convert
    from lxml.html import fromstring

    source = re.sub(r"\\(?:label|tag)\{[^{}]*\}|\\(?:begin|end)\{equation\*?\}", "", source)
    try:
        return from_mathml(fromstring(convert(source.replace("{aligned}", "{align*}"))))
    except Exception:  # The converter's errors share no base class.
        return " ".join(source.split())


def _name(element: Element) -> str:
    return re.split(r"[}:]", element.tag)[-1] if isinstance(element.tag, str) else "none"


def _text(element: Element) -> str:
    name = _name(element)
    if name in _SILENT:
        return ""
    if name == "mspace":
        return "; " if element.get("linebreak") == "newline" else " "
    if not len(element):
        text = element.text or ""
        return text if name == "mtext" else text.strip()
    if name not in _LAYOUTS:
        return _row(element)
    parts = [_text(child).strip() for child in element]
    first, second, third = [*parts, "", ""][:3]
    match name:
        case "mfrac" if element.get("linethickness") == "0":
            return f"{first} choose {second}"
        case "mfrac":
            return fraction(first, second)
        case "mroot":
            return root(first, second)
        case "mover" if second in _ACCENTS:
            return f"{group(first)}-{_ACCENTS[second]} "
        case "msup" | "mover":
            is_compound = _name(element[0]) == "mfrac" or re.search(r"[ +/]", first)
            return (group(first) if is_compound else first) + superscript(second)
        case "msub" | "munder":
            return first + subscript(first, second)
        case "msubsup" | "munderover":
            return first + subscript(first, second) + superscript(third)
        case "mfenced":
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
    return ("; " if name == "mtable" else " ").join(filter(None, parts))


_LAYOUTS = {
    *("mfrac", "mroot", "mfenced", "mtable", "mtr"),
    *("msup", "msub", "msubsup", "mover", "munder", "munderover"),
}


def _row(element: Element) -> str:
    parts = [(_core(child), text) for child in element if (text := _text(child))]
    line = ""
    for number, (name, text) in enumerate(parts):
        sign = text.strip()
        after = next((later.strip() for _, later in parts[number + 1 : number + 3] if later.strip()), "")
        follows_value = bool(re.search(r"[\w)\]|%!′°]\s*$", line[-8:]))
        if sign in _RELATIONS or (sign in _SIGNS and follows_value and name != "mtext"):
            text = f" {sign} "
        elif name == "mfrac" and (line[-1:].isdigit() or re.match(r"[\w(√]", after)):
            text = f" ({text})" if line[-1:].isdigit() else f"({text})"
        elif _FUNCTION.fullmatch(sign):
            text = f" {sign}" if after.startswith("(") else f" {sign} "
        elif name.startswith(("msu", "mun")) and re.search(r"[_^]", text) and re.match(r"\w", after):
            text += " "
        line += text
    return root(line) if _name(element) == "msqrt" else line


def _core(element: Element) -> str:
    """The name of an element, or of the only thing that it wraps."""
    while len(element) == 1 and _name(element) in ("mrow", "mstyle"):
        element = element[0]
    return _name(element)
