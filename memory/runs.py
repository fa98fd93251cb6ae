"""Every run's record, and the journal that lets a stopped run go on."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from memory.database import Database
from memory.formats import load
from memory.locks import Busy, hold
from signatures.errors import InputError
from signatures.runs import Record, Status

Book = Literal["steps", "calls"]
UNFINISHED = (Status.INTERRUPTED, Status.GENERATION_ERROR, Status.EVALUATION_ERROR)


def new_run_id() -> str:
    return secrets.token_hex(6)


class Journal:
    """Text by key. Once an assignment has returned, a kill does not lose it."""

    def __init__(self, database: Database, run_id: str, book: Book) -> None:
        self.database, self.place = database, (run_id, book)

    def get(self, key: str) -> str | None:
        rows = self.database.read("SELECT value FROM journal WHERE run = ? AND book = ? AND key = ?", *self.place, key)
        return rows[0][0] if rows else None

    def __setitem__(self, key: str, value: str) -> None:
        self.database.write("INSERT OR REPLACE INTO journal VALUES (?, ?, ?, ?)", *self.place, key, value)

    def clear(self) -> None:
        self.database.write("DELETE FROM journal WHERE run = ? AND book = ?", *self.place)


class Runs:
    def __init__(self, home: Path) -> None:
        self.database, self.locks = Database(home), home / "locks"

    def save(self, record: Record) -> None:
        self.database.write(
            "INSERT INTO runs VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record",
            record.run_id,
            record.model_dump_json(),
        )

    def delete(self, run_id: str) -> None:
        self.database.write("DELETE FROM runs WHERE id = ?", run_id)

    def get(self, run_id: str) -> Record:
        """`run_id` may be the start of an id, or `last`."""
        if run_id == "last":
            found = self.list(1)
        else:
            sql = "SELECT record FROM runs WHERE substr(id, 1, ?) = ? LIMIT 2"
            found = [self._read(text) for (text,) in self.database.read(sql, len(run_id), run_id)] if run_id else []
        if not found:
            raise InputError(f"There is no run {run_id!r}. `lessonproof history` lists the runs.")
        if len(found) > 1:
            raise InputError(f"Several runs begin with {run_id!r}. Give more of the id.")
        return found[0]

    def journal(self, run_id: str, book: Book) -> Journal:
        return Journal(self.database, run_id, book)

    @contextmanager
    def claim(self, run_id: str) -> Iterator[None]:
        """Held while a run works. That is how a live run is told from one that was killed."""
        with hold(self._lock(run_id), 1, f"Run {run_id} is still running. Wait for it, or stop it first."):
            yield

    def _lock(self, run_id: str) -> Path:
        return self.locks / f"run-{run_id}.lock"

    def _read(self, text: str) -> Record:
        record = load(Record, json.loads(text), f"A run in {self.database.path}")
        if record.status is Status.RUNNING and not self._is_live(record.run_id):
            # It may have ended well since it was read.
            for (latest,) in self.database.read("SELECT record FROM runs WHERE id = ?", record.run_id):
                record = Record.model_validate_json(latest)
            if record.status is Status.RUNNING:
                record.status = Status.INTERRUPTED
        return record

    def _is_live(self, run_id: str) -> bool:
        try:
            with hold(self._lock(run_id), 0, ""):
                return False
        except Busy:
            return True

    def list(self, limit: int = 20) -> list[Record]:
        """Newest first."""
        rows = self.database.read("SELECT record FROM runs ORDER BY rowid DESC LIMIT ?", limit)
        return [self._read(text) for (text,) in rows]
