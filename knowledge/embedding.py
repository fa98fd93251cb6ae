"""Texts as unit vectors, so that a dot product says how alike two texts are in meaning."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowledge.hub import model_folder
from signatures.errors import InputError

Vectors = NDArray[np.float32]

# About 30 MB of MiniLM vectors, so a service that runs for months does not grow.
REMEMBERED = 20_000


class Embedder:
    """Loads its model at first use, may be shared between threads, and remembers the texts it has seen."""

    def __init__(self, model_name: str) -> None:
        self.model_name = model_name
        self._model: Any = None
        self._seen: dict[str, Vectors] = {}
        self._lock = threading.Lock()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Embedder":
        # DSPy's optimizers copy the modules that hold one.
        return self

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row for each text."""
        with self._lock:
            if not texts:
                return np.empty((0, self._load().get_embedding_dimension()), dtype=np.float32)
            if len(self._seen) > REMEMBERED:
                self._seen.clear()
            if new := [text for text in dict.fromkeys(texts) if text not in self._seen]:
                vectors = self._load().encode(new, normalize_embeddings=True, show_progress_bar=False)
                self._seen.update(zip(new, vectors, strict=True))
            return np.stack([self._seen[text] for text in texts], dtype=np.float32)

    def _load(self) -> Any:
        if self._model is None:
            folder = model_folder(self.model_name)
            from huggingface_hub.utils import enable_progress_bars
            from sentence_transformers import SentenceTransformer
            from transformers.utils.logging import disable_progress_bar

            disable_progress_bar()
            enable_progress_bars()  # the call above also hides downloads, which are worth seeing
            try:
                self._model = SentenceTransformer(
                    str(folder), device="cpu", local_files_only=True, model_kwargs={"dtype": "float32"}
                )
            except (OSError, ValueError) as error:
                raise InputError(f"{self.model_name} could not be loaded as an embedding model: {error}") from None
        return self._model
