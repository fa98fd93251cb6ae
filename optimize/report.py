"""What `optimize` found."""

from typing import Literal

from pydantic import BaseModel, Field

from memory.programs import Prompt
from optimize.comparison import Change
from signatures.runs import Usage


class CaseRow(BaseModel):
    id: str
    use: Literal["trained on", "held out", "left out"]
    tasks: int = 0
    before: float | None = None
    after: float | None = None
    reason: str = ""


class Report(BaseModel):
    before: float
    after: float
    cases: list[CaseRow]
    adopted: bool
    reason: str
    """Why the new prompt was not adopted."""
    noise: float
    checks: dict[str, Change]
    changes: list[str]
    program: str
    """The program that runs use from now on."""
    model: str
    optimizer: str
    budget: int
    spent: int
    usage: Usage
    prompt: Prompt = Field(exclude=True)
    """The best that the search found, adopted or not."""
