"""The Chroma index. It holds vectors and hashes, no text, so it can always be rebuilt from the documents."""

import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock, Timeout

from knowledge.embedding import Embedder, Vectors
from knowledge.passages import Hit, Passage, nearest
from signatures.errors import InputError, LessonproofError
from signatures.events import Emit, Notice, Progress, ignore
from signatures.sources import digest

FORMAT = 1
# Rows are saved a batch at a time, so an interrupted run keeps what it has embedded.
BATCH = 128
PAGE = 5000
SERVER_SECONDS = 10
LEAST_FREE_BYTES = 5_000_000
T = TypeVar("T")


class Index:
    """Passages in a folder, or on the Chroma server at `url`.

    Chroma is not safe across processes, so every call locks, opens, works and closes.
    """

    def __init__(self, folder: Path, embedder: Embedder, emit: Emit = ignore, url: str | None = None) -> None:
        self.folder, self.embedder, self.emit, self.url = folder, embedder, emit, url

    def update(self, passages: Sequence[Passage]) -> int:
        """Makes these the passages of their documents. Returns how many had to be embedded."""
        rows = _by_id(passages)
        return self._run(lambda collection: self._update(collection, rows))

    def search(self, passages: Sequence[Passage], queries: Sequence[str], limit: int) -> list[list[Hit]]:
        """The best of these passages for each query, best first. Those that are new are embedded first."""
        rows = _by_id(passages)

        def work(collection: Any) -> list[list[Hit]]:
            self._update(collection, rows)
            # Every vector is scored: Chroma's approximate query can miss the one section that a topic needs.
            ids = list(rows)
            stored: dict[str, Vectors] = {}
            for start in range(0, len(ids), PAGE):
                found = collection.get(ids=ids[start : start + PAGE], include=["embeddings"])
                stored.update(zip(found["ids"], found["embeddings"], strict=True))
            vectors = np.array([stored[row] for row in ids], dtype=np.float32)
            return nearest(list(rows.values()), vectors, self.embedder.encode(queries), limit)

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
                if shutil.disk_usage(self.folder.parent).free < LEAST_FREE_BYTES:
                    raise InputError(f"Cannot write the index in {self.folder}: the disk is full.") from None
            self.emit(Notice(text="The search index was damaged, so it is being rebuilt from your documents."))
            shutil.rmtree(self.folder, ignore_errors=True)
            try:
                return self._session(work)
            except _Broken as error:
                raise InputError(f"Cannot write the index in {self.folder}: {error}.") from None
        finally:
            lock.release()

    def _session(self, work: Callable[[Any], T]) -> T:
        try:
            with self._server(self.url) if self.url else self._local() as client:
                collection = client.get_or_create_collection(
                    # Vectors of another model or format cannot be compared with these.
                    f"lessonproof-{FORMAT}-{digest(self.embedder.model_name)}",
                    embedding_function=None,
                    configuration={"hnsw": {"space": "cosine"}},
                )
                return work(collection)
        except (LessonproofError, KeyboardInterrupt, SystemExit, MemoryError, BrokenPipeError):
            raise
        except BaseException as error:  # a panic in Chroma's Rust core is not an Exception
            raise _Broken(str(error).partition("\n")[0].rstrip(".")) from error

    def _server(self, url: str) -> Any:
        import chromadb
        import httpx

        # Chroma's client has no time limit, so first see that the server answers at all.
        httpx.get(f"{url.rstrip('/')}/api/v2/heartbeat", timeout=SERVER_SECONDS).raise_for_status()
        return chromadb.HttpClient(url.rstrip("/"), settings=chromadb.Settings(_env_file=None))

    @contextmanager
    def _local(self) -> Iterator[Any]:
        import chromadb

        # A damaged vector file crashes the whole process, so those files are checked before Chroma opens them.
        seal = self.folder / "checksum"
        if (checksum := self._checksum()) and not (seal.is_file() and seal.read_bytes() == checksum):
            raise ValueError("its vector files have changed")
        try:
            client = chromadb.PersistentClient(str(self.folder), settings=chromadb.Settings(_env_file=None))
        except BaseException:
            # Chroma would hand the half-opened database to the next client.
            chromadb.api.client.SharedSystemClient.clear_system_cache()
            raise
        try:
            yield client
        finally:
            client.close()
            with suppress(OSError):
                seal.write_bytes(self._checksum())

    def _checksum(self) -> bytes:
        return " ".join(str(zlib.crc32(file.read_bytes())) for file in sorted(self.folder.glob("*/*"))).encode()


class _Broken(Exception):
    """Chroma failed."""


def _by_id(passages: Sequence[Passage]) -> dict[str, Passage]:
    return {digest(f"{passage.location}\n{passage.text}"): passage for passage in passages}


def _within(locations: Sequence[str]) -> dict[str, Any]:
    return {"document": {"$in": sorted(map(digest, set(locations)))}}
