"""The Chroma index. It holds vectors and hashes, no text, so it can always be rebuilt from the documents."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from knowledge.addresses import origin
from knowledge.embedding import Embedder
from knowledge.passages import Hit, Passage
from signatures.errors import InputError, LessonproofError
from signatures.events import Emit, Notice, Progress, ignore
from signatures.sources import digest

FORMAT = 1
# Rows are saved a batch at a time, so an interrupted run keeps what it has embedded.
BATCH = 128
PAGE = 5000
T = TypeVar("T")


class Index:
    """Passages in a folder, or on the Chroma server at `url`.

    Chroma is not safe across processes, so every call locks, opens, works and closes.
    """

    def __init__(self, folder: Path, embedder: Embedder, emit: Emit = ignore, url: str | None = None) -> None:
        self.folder, self.embedder, self.emit, self.url = folder, embedder, emit, url

    def update(self, passages: Sequence[Passage]) -> int:
        """Makes these the passages of their documents. Returns how many had to be embedded."""
        return self._run(lambda collection: self._update(collection, _by_id(passages)))

    def search(self, passages: Sequence[Passage], queries: Sequence[str], limit: int) -> list[list[Hit]]:
        """The best of these passages for each query, best first. Those that are new are embedded first."""
        rows = _by_id(passages)
        count = min(limit, len(rows))

        def work(collection: Any) -> list[list[Hit]]:
            self._update(collection, rows)
            found = collection.query(
                query_embeddings=self.embedder.encode(queries),
                n_results=count,
                where=_within([passage.location for passage in passages]),
                include=["distances"],
            )
            if not all(found["ids"]):
                raise LookupError("its vectors are missing")
            return [
                [Hit(rows[row], 1 - distance) for row, distance in zip(ids, distances, strict=True)]
                for ids, distances in zip(found["ids"], found["distances"], strict=True)
            ]

        return self._run(work) if rows else [[] for _ in queries]

    def remove(self, locations: Sequence[str]) -> None:
        self._run(lambda collection: collection.delete(where=_within(locations)))

    def _update(self, collection: Any, rows: dict[str, Passage]) -> int:
        if not rows:
            return 0
        where = _within([passage.location for passage in rows.values()])
        stored: set[str] = set()
        while page := collection.get(where=where, include=[], limit=PAGE, offset=len(stored))["ids"]:
            stored.update(page)
        stale = sorted(stored - rows.keys())
        for start in range(0, len(stale), PAGE):
            collection.delete(ids=stale[start : start + PAGE])
        # Texts of like length need less padding.
        new = sorted(rows.keys() - stored, key=lambda row: (len(rows[row].text), row))
        for start in range(0, len(new), BATCH):
            ids = new[start : start + BATCH]
            collection.upsert(
                ids=ids,
                embeddings=self.embedder.encode([rows[row].text for row in ids]),
                metadatas=[{"document": digest(rows[row].location)} for row in ids],
            )
            if len(new) > BATCH:
                self.emit(Progress(label="Indexing passages", done=start + len(ids), total=len(new)))
        return len(new)

    def _run(self, work: Callable[[Any], T]) -> T:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder.with_suffix(".lock"))
        try:
            lock.acquire(timeout=3)
        except Timeout:
            self.emit(Notice(text="Waiting for another run to finish with the index."))
            lock.acquire()
        try:
            try:
                return self._session(work)
            except _Broken as error:
                if self.url:
                    raise InputError(
                        f"The Chroma server failed: {error}. Start it, or correct or unset LESSONPROOF_CHROMA_URL."
                    ) from None
            self.emit(Notice(text="The search index was damaged, so it is being rebuilt from your documents."))
            shutil.rmtree(self.folder, ignore_errors=True)
            try:
                return self._session(work)
            except _Broken as error:
                raise InputError(f"Cannot write the index in {self.folder}: {error}. Is the disk full?") from None
        finally:
            lock.release()

    def _session(self, work: Callable[[Any], T]) -> T:
        try:
            with self._client() as client:
                collection = client.get_or_create_collection(
                    # Vectors of another model or format cannot be compared with these.
                    f"lessonproof-{FORMAT}-{digest(self.embedder.model_name)}",
                    embedding_function=None,
                    configuration={"hnsw": {"space": "cosine", "ef_search": 400}},
                )
                return work(collection)
        except (LessonproofError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in Chroma's Rust core is not an Exception
            raise _Broken(str(error).partition("\n")[0].rstrip(".")) from error

    def _client(self) -> Any:
        import chromadb

        settings = chromadb.Settings(anonymized_telemetry=False)
        if not self.url:
            return chromadb.PersistentClient(str(self.folder), settings=settings)
        scheme, host, port = origin(self.url)
        return chromadb.HttpClient(host, port, ssl=scheme == "https", settings=settings)


class _Broken(Exception):
    """Chroma failed."""


def _by_id(passages: Sequence[Passage]) -> dict[str, Passage]:
    return {digest(f"{passage.location}\n{passage.text}"): passage for passage in passages}


def _within(locations: Sequence[str]) -> dict[str, Any]:
    return {"document": {"$in": sorted(map(digest, set(locations)))}}
