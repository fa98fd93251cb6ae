"""The one SQLite file of a home folder."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memory.locks import hold
from signatures.errors import InputError, StorageError

# Change the schema only by adding an entry at the end.
MIGRATIONS = {
    "runs": "CREATE TABLE runs (id TEXT PRIMARY KEY, record TEXT NOT NULL)",
    "journal": """CREATE TABLE journal (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, book TEXT NOT NULL, key TEXT NOT NULL,
        value TEXT NOT NULL, PRIMARY KEY (run, book, key))""",
    "failures": "CREATE TABLE failures (pattern TEXT PRIMARY KEY, count INTEGER NOT NULL)",
    "passes": "CREATE TABLE passes (folder TEXT PRIMARY KEY, outcome TEXT NOT NULL)",
}
_WAIT_SECONDS = 30


class Database:
    def __init__(self, home: Path) -> None:
        self.path = home / "lessonproof.db"
        self.lock = threading.Lock()
        self.connection: sqlite3.Connection | None = None

    def read(self, sql: str, *values: object) -> list[tuple]:
        """Reading creates nothing."""
        if not self.path.exists():
            return []
        with self.transaction() as db:
            return db.execute(sql, values).fetchall()

    def write(self, sql: str, *values: object) -> None:
        with self.transaction() as db:
            db.execute(sql, values)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Any thread or process may start one."""
        try:
            with self.lock:
                if not (self.connection and self.path.exists()):
                    self.connection = self._connect()
                self._applied(self.connection)
                with self.connection:
                    yield self.connection
        except (OSError, sqlite3.OperationalError) as error:
            raise StorageError(
                f"Cannot use {self.path}: {getattr(error, 'strerror', None) or error}. "
                "Check its permissions and the free disk space."
            ) from None
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.path} is damaged ({error}). Move it away to start a new history; lesson files do not need it."
            ) from None

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, check_same_thread=False)
        weakref.finalize(self, db.close)
        if self._applied(db) < len(MIGRATIONS):
            with hold(self.path.with_suffix(".lock"), _WAIT_SECONDS, f"Another process is setting up {self.path}."):
                # With a write-ahead log, saving a model's reply survives a kill without waiting for the disk.
                db.execute("PRAGMA journal_mode = WAL")
                # Asked again under the lock, since another process may have been first.
                pending = ";".join(list(MIGRATIONS.values())[self._applied(db) :])
                db.executescript(f"BEGIN IMMEDIATE; {pending}; PRAGMA user_version = {len(MIGRATIONS)}; COMMIT")
        db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")
        return db

    def _applied(self, db: sqlite3.Connection) -> int:
        (count,) = db.execute("PRAGMA user_version").fetchone()
        if count > len(MIGRATIONS):
            raise InputError(f"{self.path} was written by a newer Lessonproof. Upgrade to use it.")
        return count
