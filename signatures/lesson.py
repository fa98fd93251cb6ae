"""A lesson as typed statements, each with the evidence that it rests on."""

from typing import Literal

from pydantic import BaseModel, Field

from signatures.patterns import Pattern
from signatures.sources import Cite

DEFAULT_AUDIENCE = "a learner who finished school, has limited English and knows nothing of the subject"

Kind = Literal["fact", "definition", "background", "code", "analogy", "example", "link"]
Role = Literal["why", "what", "concept", "how", "example", "takeaways", "next"]
# "inline" continues the paragraph or list item before it; the others start a new one.
Layout = Literal["inline", "paragraph", "bullet", "step"]


class Statement(BaseModel):
    id: str
    kind: Kind
    text: str
    """Plain text, except that inline code keeps its backticks. For `code`, the block itself."""
    cites: list[Cite] = []
    proved: bool = False
    layout: Layout = "inline"
    term: str = ""
    """The term that this statement explains."""
    language: str = ""


class Section(BaseModel):
    role: Role
    heading: str
    statements: list[Statement]


class Lesson(BaseModel):
    title: str
    sections: list[Section]
    known_issues: list[str] = []
    rejected: list[Pattern] = Field(default=[], exclude=True)
    """The faults of the wordings that its writer turned down. They are stored with the attempt."""

    @property
    def statements(self) -> list[Statement]:
        return [statement for section in self.sections for statement in section.statements]


class Brief(BaseModel):
    """What the writer is asked for."""

    topic: str
    audience: str = DEFAULT_AUDIENCE
    must_cover: list[str] = []
    pitfalls: list[str] = []
    """Advice against the failures that recur most."""
    note: str = ""
    """A reviewer's words on a lesson that was sent back."""
    new_spans: list[str] = []
    """For a refresh, the ids of the spans that the earlier run had not seen."""
