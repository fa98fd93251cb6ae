"""What the daily job last did for each lesson folder on this machine."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from memory.database import Database
from memory.subscriptions import Subscription
from signatures.runs import Usage

Action = Literal["regenerated", "unchanged", "kept", "stale", "error"]


class Outcome(BaseModel):
    topic: str
    action: Action | None = None
    """None until the first pass."""
    usage: Usage = Usage()
    out: str
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    """When the pass began, or else when the lesson was subscribed."""
    reasons: list[str] = []
    changes: list[str] = []
    error: str | None = None
    run_id: str | None = None
    exit_status: int = 0


def next_due(subscription: Subscription, last: Outcome | None) -> datetime:
    """Now, if a time was missed or this machine has never seen the subscription."""
    now = datetime.now(UTC)
    return max(subscription.next_after(last.at), now) if last else now


class Passes:
    def __init__(self, home: Path) -> None:
        self.database = Database(home)

    def latest(self) -> dict[str, Outcome]:
        """By folder."""
        rows = self.database.read("SELECT folder, outcome FROM passes")
        return {folder: Outcome.model_validate_json(outcome) for folder, outcome in rows}

    def save(self, outcome: Outcome) -> None:
        self.database.write("INSERT OR REPLACE INTO passes VALUES (?, ?)", outcome.out, outcome.model_dump_json())

    def forget(self, folder: str) -> None:
        self.database.write("DELETE FROM passes WHERE folder = ?", folder)
