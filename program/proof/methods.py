"""An example may use only the sources' formulas and commands."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from program.proof.rules import Fault
from program.proof.words import CODE
from signatures.patterns import Pattern
from signatures.sources import Span

_TERM = r"(?:[A-Z]{2,3}|[A-Za-z])(?![^\W\d])[²³]?"
_FORMULA = re.compile(
    rf"(?<![\d/*×÷+−-] )(?<![\w/*×÷+−-])([A-Za-z]) ?= ?((?>{_TERM}(?: ?[*×·/÷] ?{_TERM})*))(?! ?[-+−^(/*×÷\d])"
)
_PROMPT = re.compile(r"^\s*\$ ")
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
# A program with this many different second words, such as `git add`, takes subcommands rather than names.
_SUBCOMMANDS = 3

Powers = frozenset[tuple[str, int]]


def _formulas(text: str) -> Iterator[tuple[str, Powers]]:
    """Products and quotients of letters, as the power of each: every rearrangement of one has the same powers."""
    for found in _FORMULA.finditer(text):
        powers = Counter({found[1]: -1})
        for sign, letter, power in re.findall(r"([/÷]?) ?([A-Za-z])([²³]?)", found[2]):
            powers[letter] += (-1 if sign else 1) * {"": 1, "²": 2, "³": 3}[power]
        flip = -1 if powers[min(powers)] < 0 else 1
        if len(powers) > 2:
            yield found[0], frozenset((letter, power * flip) for letter, power in powers.items())


class Methods:
    def __init__(self, spans: Sequence[Span]) -> None:
        texts = [span.text for span in spans]
        self._words = set(re.findall(r"[\w-]+", " ".join(texts)))
        self._formulas = {powers: shown for text in texts for shown, powers in _formulas(text)}
        inline = [code for text in texts for code in CODE.findall(text)]
        lines = [line for span in spans if span.kind == "code" for line in span.text.splitlines()]
        self._programs = {words[0] for line in lines + inline if len(words := _PROMPT.sub("", line).split()) > 1}
        self._subcommands: dict[str, set[str]] = defaultdict(set)
        for code in inline:
            if re.fullmatch(r"[a-z]+ [a-z]+", code):
                self._subcommands[code.split()[0]].add(code.split()[1])

    def fault(self, text: str, is_code: bool) -> Fault | None:
        lines = text.splitlines() if is_code else CODE.findall(text)
        return next((fault for line in lines for fault in self._command(line)), None) or next(self._formula(text), None)

    def _formula(self, text: str) -> Iterator[Fault]:
        for shown, powers in _formulas(text):
            for known, source in self._formulas.items():
                if powers not in self._formulas and dict(powers).keys() == dict(known).keys():
                    yield Fault(Pattern.CONTRADICTED, f"{shown} does not follow from the source's {source}.")

    def _command(self, line: str) -> Iterator[Fault]:
        program, *rest = _QUOTED.sub("", _PROMPT.sub("", line)).split() or [""]
        used = [word.split("=")[0] for word in rest if re.match(r"--?[A-Za-z]", word)]
        if len(self._subcommands.get(program, ())) >= _SUBCOMMANDS:
            used += [word for word in rest[:1] if word.isalpha()]
        if program not in self._programs:
            used = [program] if _PROMPT.match(line) and program.isalpha() else []
        for word in used:
            # `-la` is `-l` with `-a`.
            joined = re.fullmatch(r"-\w+", word) and all(f"-{letter}" in self._words for letter in word[1:])
            if word not in self._words and not joined:
                yield Fault(Pattern.ADDED_CLAIM, f"The sources do not show `{word}`, which this command uses.")
