"""What the pipeline reports while it works. It never prints."""

from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel

from signatures.runs import Attempt, Record


class Notice(BaseModel):
    type: Literal["notice"] = "notice"
    text: str


class Step(BaseModel):
    type: Literal["step"] = "step"
    name: str
    text: str


class Progress(BaseModel):
    type: Literal["progress"] = "progress"
    label: str
    done: int
    total: int


class Draft(BaseModel):
    """A piece of text that was just written and is not yet checked."""

    type: Literal["draft"] = "draft"
    text: str


class Judged(BaseModel):
    type: Literal["judged"] = "judged"
    attempt: Attempt


class Finished(BaseModel):
    type: Literal["finished"] = "finished"
    record: Record


Event = Notice | Step | Progress | Draft | Judged | Finished
Emit = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener for callers that want no progress."""
