"""A prover whose model outputs are kept on disk, so that fitting and measuring again cost nothing."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from knowledge.embedding import Embedder
from program.proof.prover import Prover
from program.settings import load_settings

CHUNK = 64


def saved(compute: Callable, database: sqlite3.Connection, model: str, dtype: type) -> Callable:
    """Gives a flat array for each item."""

    def lookup(items: Sequence) -> list[np.ndarray]:
        keys = [json.dumps([model, item]) for item in items]
        rows = {key: database.execute("SELECT value FROM outputs WHERE key = ?", [key]).fetchone() for key in keys}
        new = list({key: item for key, item in zip(keys, items, strict=True) if not rows[key]}.items())
        for start in range(0, len(new), CHUNK):
            chunk = dict(new[start : start + CHUNK])
            rows |= {key: (row.tobytes(),) for key, row in zip(chunk, compute(list(chunk.values())), strict=True)}
            with database:
                database.executemany("REPLACE INTO outputs VALUES (?, ?)", [(key, rows[key][0]) for key in chunk])
        return [np.frombuffer(rows[key][0], dtype) for key in keys]

    return lookup


def saving_prover(path: Path | None) -> Prover:
    settings = load_settings()
    prover = Prover(settings, Embedder(settings.embedding_model))
    if path:
        database = sqlite3.connect(path, timeout=60)
        database.execute("CREATE TABLE IF NOT EXISTS outputs (key TEXT PRIMARY KEY, value BLOB)")
        verifier, reader, embedder = prover.verifier, prover.reader, prover.embedder
        log_odds = saved(verifier.log_odds, database, verifier.model_name, np.float64)
        states = saved(reader.states, database, reader.model_name, np.float32)
        reader.impressions = saved(reader.impressions, database, f"{reader.model_name} impression", np.float32)
        encode = saved(embedder.encode, database, embedder.model_name, np.float32)
        verifier.log_odds = lambda pairs: np.reshape(log_odds(pairs), (-1, 3))
        reader.states = lambda asked: [s.reshape(len(r[0]), -1) for r, s in zip(asked, states(asked), strict=True)]
        embedder.encode = lambda texts: np.array(encode(texts))
    return prover
