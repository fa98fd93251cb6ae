"""What the judge is given and what it returns. There is no overall verdict here."""

from typing import Literal

from pydantic import BaseModel, field_validator

from signatures.lesson import DEFAULT_AUDIENCE, Statement
from signatures.patterns import Pattern
from signatures.sources import Span

SIX = ("C1", "C2", "C3", "C4", "C5", "C6")
NAMES = {
    "C1": "Accuracy and grounding",
    "C2": "Beginner-friendly language",
    "C3": "Jargon explained",
    "C4": "Required concepts",
    "C5": "Concrete example",
    "C6": "Standalone",
    "FORM": "Lesson form",
    "QUIZ": "Quiz key",
}
CheckStatus = Literal["PASS", "FAIL", "NOT_RUN"]


class Finding(BaseModel):
    quote: str = ""
    """Words that occur in the lesson; empty when the fault is something missing."""
    line: int | None = None
    reason: str
    fix: str
    pattern: Pattern | None = None
    evidence: str = ""
    """The source passage that bears on it."""
    term: str = ""
    """The term, idiom or required point that it is about."""
    statement: str = ""
    """The id of the statement that holds the quote, in a lesson of ours."""


class Check(BaseModel):
    id: str
    name: str
    status: CheckStatus
    findings: list[Finding] = []
    note: str = ""
    """What was and was not established, or why the check did not run."""
    proved: int | None = None
    unproved: list[str] = []
    review: CheckStatus | None = None
    """A capable model's own status, kept beside the final one."""

    @classmethod
    def of(cls, id: str, findings: list[Finding], note: str = "") -> "Check":
        return cls(id=id, name=NAMES[id], status="FAIL" if findings else "PASS", findings=findings, note=note)

    @classmethod
    def not_run(cls, id: str, note: str = "") -> "Check":
        return cls(id=id, name=NAMES[id], status="NOT_RUN", note=note)


class Case(BaseModel):
    """A lesson to judge."""

    text: str
    topic: str = ""
    spans: list[Span] = []
    statements: list[Statement] = []
    """For a lesson of ours, the statements that it was written from. The text may have been edited since."""
    audience: str = DEFAULT_AUDIENCE
    must_cover: list[str] = []
    only: tuple[str, ...] = SIX


class Judgement(BaseModel):
    checks: list[Check]
    rubric: str
    proved: list[str] = []
    """The ids of the case's statements that were proved."""

    @field_validator("checks")
    @classmethod
    def exactly_six(cls, checks: list[Check]) -> list[Check]:
        if tuple(check.id for check in checks) != SIX:
            raise ValueError("a judgement holds checks C1 to C6, in order")
        return checks

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if check.status == "FAIL"]
