"""A multiple-choice question and the lesson text that its key rests on."""

from pydantic import BaseModel


class Question(BaseModel):
    question: str
    options: list[str]
    answer: int
    explanation: str = ""
    evidence: str = ""
    """The lesson's words that give the answer."""
    statements: list[str] = []
    """The ids of the statements that those words come from."""
    applied: bool = False
    """Whether it applies an idea to a new case."""
