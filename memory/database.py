"""The one SQLite file of a home folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from signatures.errors import InputError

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
        """Each has a connection of its own, so any thread or process may start one."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as db, db:
                db.execute("PRAGMA foreign_keys = ON")
                self._migrate(db)
                yield db
        except (OSError, sqlite3.OperationalError) as error:
            raise InputError(
                f"Cannot use {self.path}: {getattr(error, 'strerror', None) or error}. "
                "Check its permissions and the free disk space, or set LESSONPROOF_HOME to another folder."
            ) from None
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.path} is damaged ({error}). Move it away to start a new history; lesson files do not need it."
            ) from None

    def _migrate(self, db: sqlite3.Connection) -> None:
        if self._applied(db) == len(MIGRATIONS):
            return
        db.execute("BEGIN IMMEDIATE")
        # Asked again under the lock, since another process may have been first.
        for sql in list(MIGRATIONS.values())[self._applied(db) :]:
            db.execute(sql)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        db.commit()

    def _applied(self, db: sqlite3.Connection) -> int:
        (count,) = db.execute("PRAGMA user_version").fetchone()
        if count > len(MIGRATIONS):
            raise InputError(f"{self.path} was written by a newer Lessonproof. Upgrade to use it.")
        return count
