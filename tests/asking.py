"""Small signatures that the tests of the model layer ask."""

from typing import Literal

import dspy
from pydantic import Field

from program.settings import Settings
from signatures.tasks import Result, Task


class Sentence(Task):
    source: str = ""
    terms: list[str] = Field(default=[])


class Rewritten(Result):
    text: str


class Verdict(Result):
    answer: Literal["Yes", "No"]


class Riddle(Result):
    question: str
    wrong_options: list[str] = Field(min_length=2, max_length=2)
    level: Literal["easy", "very hard"]


class Shout(dspy.Signature):
    """Repeat it loudly."""

    topic: str = dspy.InputField()
    advice: list[str] = dspy.InputField(default=[])
    tasks: list[Sentence] = dspy.InputField()
    results: list[Rewritten] = dspy.OutputField()


class Decide(dspy.Signature):
    """Decide."""

    topic: str = dspy.InputField()
    tasks: list[Sentence] = dspy.InputField()
    results: list[Verdict] = dspy.OutputField()


def shout(name, task, context):
    return {"text": task.source.upper()}


def sentences(*sources, **fields):
    return [Sentence(id=f"t{number}", source=source, **fields) for number, source in enumerate(sources)]


def ask(runner, *sources, role="teacher", **options):
    results = runner.ask(role, dspy.Predict(Shout), sentences(*sources), **{"topic": "Ohm", **options})
    return [result.text for result in results]


def settings(**values):
    return Settings(_env_file=None, **values)
