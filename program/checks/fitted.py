"""The thresholds that tests/benchmarks/fit_judge.py fits and writes to fitted.json."""

import json
from functools import cache
from pathlib import Path

FILE = Path(__file__).with_name("fitted.json")


@cache
def fitted(name: str) -> float:
    return float(json.loads(FILE.read_text(encoding="utf-8"))[name])
