"""What the API takes and gives. A request can name no path and no model."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from delivery.service.guard import MAX_BODY_BYTES
from program.topics import MAX_CHARACTERS, MAX_POINTS
from signatures.checks import Check
from signatures.lesson import DEFAULT_AUDIENCE
from signatures.runs import Status

MAX_SOURCES = 20


class Body(BaseModel):
    # A length limit also makes pydantic refuse half of a surrogate pair, which JSON can carry and UTF-8 cannot.
    model_config = ConfigDict(extra="forbid", str_max_length=MAX_BODY_BYTES)


class TextSource(Body):
    name: str = Field("source.md", max_length=200, description="Its ending gives the format")
    text: str


class Teaching(Body):
    sources: list[str | TextSource] = Field(
        [], max_length=MAX_SOURCES, description="Ids of uploads, public URLs, or texts"
    )
    audience: str = DEFAULT_AUDIENCE
    must_cover: list[str] = Field([], max_length=MAX_POINTS)


class NewRun(Teaching):
    model_config = ConfigDict(json_schema_extra={"examples": [{"topic": "Retrieval-augmented generation"}]})

    topic: str
    web: bool = Field(True, description="Whether the web may be read")
    quiz: bool = True


class NewCheck(Teaching):
    lesson: str = Field(description="Markdown or plain text")
    topic: str = Field("", max_length=MAX_CHARACTERS, description="By default, its title")
    only: list[Literal["C1", "C2", "C3", "C4", "C5", "C6"]] = Field([], description="All six if empty")


class SendBack(Body):
    note: str = Field("", description="What the writer should change")
    edited: str | None = Field(None, description="Instead of a note: your own Markdown, to be judged")


class SignIn(Body):
    token: str


class Checked(BaseModel):
    checks: list[Check]
    rubric: str


class Upload(BaseModel):
    id: str
    name: str


class RunSummary(BaseModel):
    run_id: str
    topic: str
    status: Status
    started: str
    approved: str
    error: str | None
    resumable: bool


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    running: int
    waiting: int
