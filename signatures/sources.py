"""Evidence: the spans that sources are cut into, and the citations that point at them."""

import hashlib
from typing import Literal

from pydantic import BaseModel, ConfigDict

SpanKind = Literal["text", "code", "formula", "table"]
# Objectives and exercises guide the plan but are never evidence for a fact.
SpanUse = Literal["body", "example", "summary", "glossary", "caption", "objective", "exercise"]


def digest(text: str) -> str:
    """A short hash of the words alone, so moving or re-wrapping them changes nothing."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16]


class Cite(BaseModel):
    source: str
    where: str
    quote: str
    span: str = ""
    heading: str = ""
    place: str = ""
    kind: SpanKind = "text"


class Span(BaseModel):
    """One sentence, code block, formula or table row of a source."""

    model_config = ConfigDict(frozen=True)

    source: str
    """The file's name or the page's URL, as readers see it."""
    text: str
    """Plain text. Only inline code keeps its backticks."""
    kind: SpanKind = "text"
    use: SpanUse = "body"
    headings: tuple[str, ...] = ()
    place: str = ""
    """'line 12', 'page 3' or 'slide 2'; empty where the format has none."""
    order: int = 0
    """Position among the spans of its source."""
    block: int = 0
    """Spans of one paragraph, list item or table share this number."""
    item: int = 0
    """Position in a list, from 1; 0 outside lists."""
    numbered: bool = False
    terms: tuple[str, ...] = ()
    """Words that the author marked as terms here."""
    language: str = ""
    """The language named on a code block."""

    @property
    def id(self) -> str:
        return digest(self.text)

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    @property
    def is_evidence(self) -> bool:
        return self.use not in ("objective", "exercise")

    def cite(self) -> Cite:
        return Cite(
            source=self.source,
            where=", ".join(filter(None, (self.heading, self.place))),
            quote=self.text,
            span=self.id,
            heading=self.heading,
            place=self.place,
            kind=self.kind,
        )


class Document(BaseModel):
    name: str
    location: str
    """An absolute path or a URL, with any page or chapter selector."""
    title: str = ""
    hash: str
    spans: list[Span]
    scanned: list[int] = []
    """The pages that are only a picture."""

    @property
    def gaps(self) -> list[str]:
        """What a user should know was not read."""
        pages = ", ".join(map(str, self.scanned[:12])) + ", …" * (len(self.scanned) > 12)
        return [f"{self.name} has pages that are only pictures ({pages}). Run OCR on it to use them."] if pages else []


class SourceRef(BaseModel):
    """A document that a lesson drew on."""

    name: str
    location: str
    hash: str
    origin: Literal["given", "library", "bundled", "web"] = "given"


class Material(BaseModel):
    """What a run may teach from. Spans are grouped by source, in reading order."""

    spans: list[Span]
    sources: list[SourceRef]
    skipped: list[str] = []
    notes: str = ""
    """Web research notes. They are never evidence."""
    english: bool = True
