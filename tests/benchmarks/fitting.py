"""What the fitting scripts share: where their data lies, and how their results are saved."""

import json
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from program.checks import fitted
from program.proof import doubts

DATA = Path(__file__).with_name("data")
CHECKS, PROOF = fitted.FILE, doubts.FITTED


def weigh_states(states, labels, strength=0.001, importance=None):
    """Weights for program.proof.linear. There are about as many as examples, so they are held very small.

    Unless `importance` says otherwise, both labels count alike.
    """
    mean, spread = states.mean(axis=0), states.std(axis=0)
    model = LogisticRegression(C=strength, max_iter=300, class_weight="balanced" if importance is None else None)
    model.fit((states - mean) / spread, labels, importance)
    weights = (model.coef_[0] / spread).round(4)
    bias = round(float(model.intercept_[0] - weights @ mean), 3)
    return {"bias": bias, "weights": " ".join(f"{weight:g}" for weight in weights)}


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def save(path, values):
    """Replaces these entries of a fitted.json, and keeps the others."""
    merged = json.loads(path.read_text(encoding="utf-8")) | values
    path.write_text(json.dumps(merged, indent=1) + "\n", encoding="utf-8")
