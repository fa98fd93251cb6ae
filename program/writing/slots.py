"""A planned lesson: sections of slots, each waiting for its words."""

from dataclasses import dataclass, field
from itertools import count
from typing import get_args

from program.writing.jobs import Job
from signatures.lesson import Kind, Layout, Lesson, Role, Section, Statement
from signatures.sources import Span

FEWEST_CONCEPTS = 3


@dataclass(eq=False)
class Slot:
    id: str
    kind: Kind
    job: Job | None = None
    """None where code supplies the words."""
    spans: list[Span] = field(default_factory=list)
    """What it cites."""
    about: str = ""
    """The text that the model is shown."""
    term: str = ""
    layout: Layout = "inline"
    needed: bool = False
    """Whether the lesson has a gap without it."""
    text: str = ""
    """The accepted words; empty until there are some."""
    offers: list[str] = field(default_factory=list)
    """Wordings to try before the model is asked."""
    reply: str = ""
    """The model's last wording."""
    fix: str = ""
    """What was wrong with the last wording."""
    tries: int = 0
    spare: str = ""
    """A sound wording that stays too close to the source, kept in case no better one comes."""
    drawn: bool = False
    """Whether it came from a pooled reply, and so may tell only a part of what it cites."""
    refused: set[str] = field(default_factory=set)
    """Wordings that the judge has failed."""
    kept: Statement | None = None
    """The statement that it held before a repair."""
    language: str = ""

    @property
    def is_fact(self) -> bool:
        return self.kind in ("fact", "definition")

    def statement(self) -> Statement:
        return Statement(
            id=self.id,
            kind=self.kind,
            text=self.text,
            cites=[span.cite() for span in self.spans],
            layout=self.layout,
            term=self.term if self.kind in ("definition", "background") else "",
            language=self.language,
        )


@dataclass(eq=False)
class Outline:
    role: Role
    heading: str
    slots: list[Slot]

    def section(self) -> Section:
        statements: list[Statement] = []
        layout: Layout = "inline"
        for slot in self.slots:
            # An empty slot hands its paragraph break on. A list item that is gone leaves none.
            if not slot.text:
                layout = "paragraph" if slot.layout == "paragraph" else layout
            elif not slot.id.endswith(".code") or any(slot.id == f"{s.id}.code" for s in statements):
                statements.append(slot.statement().model_copy(update={"layout": _first(slot.layout, layout)}))
                layout = "inline"
        return Section(role=self.role, heading=self.heading, statements=statements)


def _first(own: Layout, inherited: Layout) -> Layout:
    return inherited if own == "inline" else own


@dataclass
class Plan:
    title: str
    parts: list[Outline]

    @property
    def slots(self) -> list[Slot]:
        return [slot for part in self.parts for slot in part.slots]

    def part_of(self, slot: Slot) -> Outline:
        return next(part for part in self.parts if slot in part.slots)

    def lesson(self) -> Lesson:
        sections = [part.section() for part in self.parts]
        return Lesson(title=self.title, sections=[section for section in sections if section.statements])

    def background(self) -> int:
        """How many of its definitions are not from the sources."""
        return sum(slot.kind == "background" and bool(slot.text) for slot in self.slots)

    def has(self, *roles: Role) -> bool:
        return all(any(part.role == role for part in self.parts) for role in roles)

    def put(self, part: Outline) -> None:
        """Adds a section in its place. Only concepts come more than once."""
        others = [other for other in self.parts if other.role != part.role or part.role == "concept"]
        self.parts = sorted([*others, part], key=lambda other: get_args(Role).index(other.role))

    def restore(self) -> None:
        """A needed statement that could not be mended stays as it was, for the judge to report and code to cut."""
        for slot in self.slots:
            if not slot.text and slot.needed and slot.kept and slot.job:
                slot.text = slot.kept.text

    def give_up(self, slot: Slot) -> None:
        """Does without a concept's statement, and without the concept if no fact is left, while enough others are."""
        part, concepts = self.part_of(slot), [part for part in self.parts if part.role == "concept"]
        if part not in concepts:
            return
        if slot.kind != "definition" and any(other.text and other.spans and other is not slot for other in part.slots):
            slot.text = ""
        elif len(concepts) > FEWEST_CONCEPTS:
            self.parts.remove(part)

    def trim(self, limit: int) -> None:
        """Drops facts that the lesson can spare, the last first, until it has at most `limit` words."""
        spare = [slot for part in self.parts if part.role == "concept" for slot in part.slots if not slot.needed]
        while spare and sum(len(slot.text.split()) for slot in self.slots) > limit:
            spare.pop().text = ""

    def new_id(self, stem: str) -> str:
        taken = [f"{slot.id}." for slot in self.slots]
        return next(f"{stem}.{n}" for n in count(1) if not any(id.startswith(f"{stem}.{n}.") for id in taken))


def link(id: str, text: str, layout: Layout = "paragraph") -> Slot:
    return Slot(id, "link", text=text, layout=layout)


def code(id: str, span: Span) -> Slot:
    """Code and formulas are copied by us, never by a model."""
    if span.kind == "formula":
        return Slot(id, "code", spans=[span], text=span.text.rstrip(".,"), language="formula")
    return Slot(id, "code", spans=[span], text=span.text, language=span.language)
