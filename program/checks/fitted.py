"""The thresholds that fit_language.py and fit_parts.py, in tests/benchmarks, write to fitted.json."""

import json
from functools import cache
from pathlib import Path

FILE = Path(__file__).with_name("fitted.json")


@cache
def fitted(name: str) -> float:
    return float(json.loads(FILE.read_text(encoding="utf-8"))[name])
