"""proof.json: what it takes to check and refresh a lesson on another machine."""

from pydantic import BaseModel, ConfigDict

from signatures.checks import Check
from signatures.lesson import DEFAULT_AUDIENCE, Lesson
from signatures.quiz import Question
from signatures.sources import SourceRef


class ProofFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int = 1
    run_id: str = ""
    topic: str
    audience: str = DEFAULT_AUDIENCE
    must_cover: list[str] = []
    lesson: Lesson
    edited: str | None = None
    """The Markdown, where a person edited it in review; otherwise it is rendered from `lesson`."""
    checks: list[Check] = []
    quiz: list[Question] = []
    sources: list[SourceRef] = []
    """On disk, a file's location is relative to the folder of proof.json. `read_proof` makes it absolute."""
    files: dict[str, str] = {}
    """The `digest` of each file as it was delivered, by name. A file that differs was edited."""
    rubric: str = ""
    program: str = "default"
    evidence: list[str] = []
    """The ids of the spans that the writer was given, in order."""
    survey: str = ""
    """From the daily job: a hash of every sentence of every source, used or not, in no order."""
