"""A run: what was asked, each attempt, and how it ended."""

from enum import StrEnum

from pydantic import BaseModel

from signatures.checks import Check
from signatures.lesson import DEFAULT_AUDIENCE, Lesson, Statement
from signatures.patterns import Pattern
from signatures.quiz import Question
from signatures.sources import SourceRef


class Status(StrEnum):
    RUNNING = "RUNNING"
    INTERRUPTED = "INTERRUPTED"
    SHIPPED = "SHIPPED"
    SHIPPED_WITH_KNOWN_ISSUES = "SHIPPED_WITH_KNOWN_ISSUES"
    NO_SOURCES = "NO_SOURCES"
    GENERATION_ERROR = "GENERATION_ERROR"
    EVALUATION_ERROR = "EVALUATION_ERROR"


class Request(BaseModel):
    topic: str
    sources: list[str] = []
    audience: str = DEFAULT_AUDIENCE
    must_cover: list[str] = []
    model: str | None = None
    out: str | None = None
    web: bool = True
    quiz: bool = True


class Usage(BaseModel):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """US dollars; None when a model's price is unknown."""
    seconds: float = 0.0


class Attempt(BaseModel):
    number: int
    lesson: str
    checks: list[Check] = []
    seconds: float = 0.0
    judged: bool = False
    form: Check | None = None
    rubric: str = ""
    changes: list[str] = []
    """What the repair before this attempt changed."""
    write_seconds: float = 0.0
    judge_seconds: float = 0.0
    output_tokens: int = 0
    """Tokens spent on writing this attempt."""
    rejected: list[Pattern] = []
    """The fault of each wording that was turned down while it was written."""


class Record(BaseModel):
    format: int = 1
    run_id: str
    status: Status
    topic: str
    lesson: str | None = None
    checks: list[Check] = []
    statements: list[Statement] = []
    quiz: list[Question] = []
    attempts: list[Attempt] = []
    usage: Usage = Usage()
    request: Request
    structure: Lesson | None = None
    """The shipped lesson, section by section."""
    best_attempt: int | None = None
    after_cut: Attempt | None = None
    """The best attempt with its unproved statements cut, judged again."""
    sources: list[SourceRef] = []
    evidence: list[str] = []
    """The ids of the spans that the run could draw on, so that a refresh can tell what is new."""
    research_notes: str = ""
    known_issues: list[str] = []
    notices: list[str] = []
    error: str | None = None
    models: dict[str, str] = {}
    rubric: str = ""
    program: str = "default"
    settings_hash: str = ""
    started: str = ""
    """ISO 8601, in UTC."""
    out: str | None = None
    approved: str = ""
    """When a person approved it; ISO 8601, in UTC."""
