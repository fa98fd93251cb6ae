"""A doubt about an uncited sentence, and the fitted weights that decide whether it is upheld."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from program.proof.rules import Fault

FITTED = Path(__file__).with_name("fitted.json")
"""Written by tests/benchmarks/fit_uncited.py."""


@cache
def fitted() -> dict[str, Any]:
    return dict(json.loads(FITTED.read_text(encoding="utf-8")))


@dataclass(frozen=True)
class Doubt:
    test: Literal["refuted", "new claim"]
    signs: dict[str, float]
    fault: Fault
    evidence: str

    def score(self, weights: dict[str, float]) -> float:
        return sum(weights[name] * value for name, value in self.signs.items())

    def upheld(self, tests: dict[str, Any]) -> bool:
        return bool(self.score(tests[self.test]["weights"]) > tests[self.test]["threshold"])
