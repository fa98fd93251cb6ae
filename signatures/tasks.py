"""The unit of work for a model: every signature takes a list of tasks and gives a list of results."""

from typing import ClassVar

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema


class Task(BaseModel):
    """Subclasses add the fields that the model reads."""

    id: str
    job: str = ""
    """An instruction for this kind of task. A small model sees only the demos of the same job."""
    start: str = ""
    """Words that the reply must begin with."""
    form: str = Field(default="", exclude=True)
    """A regular expression that the embedded model's reply must match after `start`."""
    max_tokens: int = Field(default=96, exclude=True)
    temperature: float = Field(default=0.0, exclude=True)

    PLUMBING: ClassVar[frozenset[str]] = frozenset({"id", "job", "start"})


class Result(BaseModel):
    """Subclasses add the fields that the model writes."""

    id: str
    odds: SkipJsonSchema[dict[str, float]] = Field(default={}, exclude=True)
    """For a lone `Literal` field, the log-probability of each choice, where the model gives them."""
