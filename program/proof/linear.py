"""Fitted weights that turn the verifier's inner state into one score."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from program.proof.verifier import Scores


def apply(fitted: Mapping[str, Any], states: Scores) -> Scores:
    return states @ _numbers(fitted["weights"]) + float(fitted["bias"])


@lru_cache(maxsize=16)
def _numbers(weights: str) -> Scores:
    """A thousand weights are stored as one line of text."""
    return np.array(weights.split(), float)
