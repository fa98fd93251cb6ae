"""How often each failure pattern recurs. It holds counts only, never lesson or source text."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from memory.database import Database
from signatures.checks import Check
from signatures.patterns import Pattern

MOST_RECURRING = 5
MAX_COUNT = 100
HABIT = 3
"""Rejected wordings of one pattern, in one run, that are more than chance."""


class Failures:
    def __init__(self, home: Path) -> None:
        self.database = Database(home)

    def learn(self, checks: Iterable[Check], rejected: Iterable[Pattern] = ()) -> None:
        """Count once each pattern that the failed checks of one run show, or that its writer turned down repeatedly.

        Few faults get past the writer to the judge, so the failed checks alone would teach little.
        """
        patterns = {pattern for check in checks if check.status == "FAIL" for pattern in _patterns(check)}
        patterns |= {pattern for pattern, count in Counter(rejected).items() if count >= HABIT}
        with self.database.transaction() as db:
            db.executemany(
                "INSERT INTO failures VALUES (?, 1) ON CONFLICT (pattern) DO UPDATE SET count = count + 1",
                [(pattern.value,) for pattern in patterns],
            )
            # Halving bounds the counts, and lets a new habit overtake an old one.
            if db.execute("SELECT 1 FROM failures WHERE count > ?", (MAX_COUNT,)).fetchone():
                db.execute("UPDATE failures SET count = count / 2")
                db.execute("DELETE FROM failures WHERE count = 0")

    def counts(self) -> dict[Pattern, int]:
        """The most recurring first."""
        rows = self.database.read("SELECT pattern, count FROM failures ORDER BY count DESC, pattern")
        return {Pattern(name): count for name, count in rows if name in list(Pattern)}

    def pitfalls(self) -> list[str]:
        return [pattern.advice for pattern in list(self.counts())[:MOST_RECURRING]]

    def clear(self) -> None:
        self.database.write("DELETE FROM failures")


# For a finding that names no pattern of its own.
_GENERAL = {
    "C1": Pattern.ADDED_CLAIM,
    "C2": Pattern.HARD_WORDS,
    "C3": Pattern.UNDEFINED_TERM,
    "C4": Pattern.MISSING_POINT,
    "C5": Pattern.NO_EXAMPLE,
    "C6": Pattern.MISSING_STEP,
    "FORM": Pattern.INCOMPLETE_FORM,
}


def _patterns(check: Check) -> set[Pattern]:
    return {finding.pattern or _GENERAL[check.id] for finding in check.findings}
