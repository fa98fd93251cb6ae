"""The entailment model: prepared once, then run by OpenVINO without torch."""

import json
import mmap
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from knowledge.hub import model_folder
from signatures.errors import InputError, ModelError
from signatures.events import Emit, Notice, ignore
from signatures.sources import digest

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
FORMAT = 2
MAX_TOKENS = 512
REMEMBERED = 10_000
"""About 40 MB."""
REMEMBERED_READINGS = 500
# Each pair runs alone, unpadded and on one thread, so its score depends on nothing but its own words.
_RUNTIME = {
    "PERFORMANCE_HINT": "THROUGHPUT",
    "INFERENCE_PRECISION_HINT": "f32",
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": 128,
    "ENABLE_CPU_PINNING": False,
    "CPU_RUNTIME_CACHE_CAPACITY": 200,
}

K = TypeVar("K")
Pair = tuple[str, str]
Scores = NDArray[np.float64]
Reading = tuple[tuple[str, ...], str]
"""A premise in parts, and a hypothesis."""


def prepare(model_name: str, cache: Path, emit: Emit = ignore) -> Path:
    """The folder of the converted model. It appears whole or not at all."""
    label = re.sub(r"[^\w.-]", "-", Path(model_name).name)
    folder = cache / f"verifier-v{FORMAT}-{label}-{digest(model_name)[:8]}"
    if folder.is_dir():
        return folder
    size = " (a 0.9 GB download; 3.5 GB of memory for a minute)" if model_name == DEFAULT_MODEL else ""
    emit(Notice(text=f"Preparing the verifier {model_name} in {cache}. This happens once{size}."))
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                _convert(model_name, folder)
    except OSError as error:
        raise InputError(f"The verifier cannot be written to {cache}: {error}. Set LESSONPROOF_CACHE.") from None
    return folder


def _convert(model_name: str, folder: Path) -> None:
    weights = model_folder(model_name).absolute()
    partial = Path(f"{folder}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        command = [sys.executable, "-m", "program.proof.export", str(weights), str(partial)]
        done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, errors="replace")
        if done.returncode < 0:
            raise ModelError("Preparing the verifier was stopped, perhaps for lack of memory. Free some and try again.")
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            raise InputError(f"{model_name} could not be prepared as an entailment model: {cause}")
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


class Verifier:
    """Loads at first use, may be shared between threads, and remembers the pairs it has scored."""

    def __init__(self, model_name: str | None, cache: Path) -> None:
        self.model_name = model_name or DEFAULT_MODEL
        self.cache = cache
        self._queue: Any = None
        self._seen: dict[Pair, Scores] = {}
        self._read: dict[Reading, Scores] = {}
        self._lock = threading.RLock()

    def load(self, emit: Emit = ignore) -> None:
        with self._lock:
            if self._queue is not None:
                return
            folder = prepare(self.model_name, self.cache, emit)
            import openvino
            import psutil
            from tokenizers import Tokenizer

            streams = psutil.cpu_count(logical=False) or 1
            try:
                self._columns = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
                self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
                options = {**_RUNTIME, "NUM_STREAMS": streams, "INFERENCE_NUM_THREADS": streams}
                with (folder / "model.bin").open("rb") as file:
                    self._weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
                weights = openvino.Tensor(np.frombuffer(self._weights, np.uint8), shared_memory=True)
                core = openvino.Core()
                model = core.compile_model(
                    core.read_model((folder / "model.xml").read_bytes(), weights), "CPU", options
                )
            except Exception as error:  # the tokenizer raises nothing narrower
                raise ModelError(f"The verifier in {folder} is damaged. Delete that folder and try again.") from error
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(MAX_TOKENS)
            self._queue = openvino.AsyncInferQueue(model)

    def log_odds(self, pairs: Sequence[Pair]) -> Scores:
        """For each (premise, hypothesis), the log-probabilities of entailment, neutral and contradiction."""
        logits = np.reshape([row[:3] for row in self._recall(self._seen, REMEMBERED, pairs, self._score)], (-1, 3))
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True, dtype=np.float64)

    def impressions(self, pairs: Sequence[Pair]) -> list[Scores]:
        """What the model makes of each hypothesis, after its premise: the mean of its tokens' inner states."""
        return [row[3:] for row in self._recall(self._seen, REMEMBERED, pairs, self._score)]

    def states(self, readings: Sequence[Reading]) -> list[Scores]:
        """What the model makes of each part of a premise, among the others: the mean of its tokens' inner states.

        A part that lies past the model's last token has no numbers, only NaN.
        """
        return self._recall(self._read, REMEMBERED_READINGS, readings, self._pool)

    def _recall(
        self, known: dict[K, Scores], most: int, keys: Sequence[K], work: Callable[[list[K]], Any]
    ) -> list[Scores]:
        with self._lock:
            if len(known) > most:
                known.clear()
            if new := [key for key in dict.fromkeys(keys) if key not in known]:
                known.update(zip(new, work(new), strict=True))
            return [known[key] for key in keys]

    def _pool(self, readings: list[Reading]) -> list[Scores]:
        def pool(row: int, tokens: Any, request: Any) -> Scores:
            parts, states = readings[row][0], request.get_output_tensor(1).data[0]
            own = zip(tokens.offsets, tokens.sequence_ids, strict=True)
            ends = np.array([end if sequence == 0 else 0 for (_, end), sequence in own])
            edges = pairwise(accumulate(map(len, parts), initial=0))
            inside = np.array([(ends > start) & (ends <= end) for start, end in edges], np.float32)
            with np.errstate(invalid="ignore"):
                return inside @ states / inside.sum(axis=1, keepdims=True)

        return self._run([("".join(parts), hypothesis) for parts, hypothesis in readings], pool)

    def _score(self, pairs: list[Pair]) -> list[Scores]:
        """For each pair, its three logits and then its impression."""

        def take(row: int, tokens: Any, request: Any) -> Scores:
            logits, states = (request.get_output_tensor(n).data[0] for n in (0, 1))
            return np.concatenate(
                [logits[self._columns], states[tokens.sequence_ids.index(None, 1) + 1 :].mean(axis=0)]
            )

        rows = self._run(pairs, take)
        if np.isnan(rows).any():
            raise ModelError("The verifier gave no score. Try again.")
        return rows

    def _run(self, pairs: list[Pair], take: Callable[[int, Any, Any], Scores]) -> list[Scores]:
        """`take` is given a pair's place, its tokens and its finished request."""
        results: dict[int, Scores] = {}
        with self._lock:
            self.load()
            self._queue.set_callback(lambda request, at: results.update({at[0]: take(at[0], at[1], request)}))
            try:
                for row, pair in enumerate(pairs):
                    tokens = self._tokenizer.encode(*pair)
                    self._queue.start_async([np.array([tokens.ids]), np.array([tokens.type_ids])], (row, tokens))
            finally:
                self._queue.wait_all()
            if sys.platform != "win32":
                # OpenVINO works from its own rearranged copy, so the file's 400 MB need not stay in memory.
                self._weights.madvise(mmap.MADV_DONTNEED)
        return [results[row] for row in range(len(pairs))]


def margin(scores: Scores) -> Scores:
    """How much likelier entailment is than the other two together, in log-odds."""
    return scores[..., 0] - np.logaddexp(scores[..., 1], scores[..., 2])
