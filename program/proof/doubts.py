"""A doubt about an uncited sentence, and the fitted weights that decide whether it is upheld."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from program.proof import linear
from program.proof.rules import Fault
from program.proof.verifier import Scores

FITTED = Path(__file__).with_name("fitted.json")
"""Written by tests/benchmarks/fit_uncited.py."""
IMPRESSION = "the verifier's impression"


@cache
def fitted() -> dict[str, Any]:
    return dict(json.loads(FITTED.read_text(encoding="utf-8")))


@dataclass(frozen=True, eq=False)
class Doubt:
    test: Literal["refuted", "new claim"]
    signs: dict[str, float]
    fault: Fault
    evidence: str
    state: Scores | None = None
    """What the verifier made of the sentence after its closest passages. It tells news from a plain rewording."""

    def all_signs(self, tests: dict[str, Any]) -> dict[str, float]:
        if self.state is None:
            return self.signs
        return self.signs | {IMPRESSION: float(linear.apply(tests[IMPRESSION], self.state))}

    def score(self, tests: dict[str, Any]) -> float:
        return float(sum(tests[self.test]["weights"][name] * value for name, value in self.all_signs(tests).items()))

    def upheld(self, tests: dict[str, Any]) -> bool:
        return bool(self.score(tests) > tests[self.test]["threshold"])
