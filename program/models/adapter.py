"""The part of a DSPy adapter that is the same for small and capable models."""

import re
from collections.abc import Iterator
from typing import Any, get_args

import dspy
from dspy.lm15 import Config, Request, Response
from pydantic_core import to_jsonable_python

from program.models.engine import Unusable, text_of
from signatures.tasks import Result, Task

Signature = type[dspy.Signature]
Values = dict[str, Any]

RETRY_TEMPERATURE = 0.5
THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


class TaskAdapter(dspy.Adapter):
    """Renders a signature of context, `tasks` and `results`. It makes exactly one call, whatever the reply.

    Subclasses supply `format`, `configure` and `read`. `attempt` counts earlier unusable replies.
    """

    def configure(self, signature: Signature, tasks: list[Task], attempt: int) -> Config:
        raise NotImplementedError

    def read(self, signature: Signature, tasks: list[Task], response: Response) -> list[Result]:
        """The usable results; raises Unusable when there are none."""
        raise NotImplementedError

    def group(self, signature: Signature, demos: list[Any], context: Values, tasks: list[Task]) -> list[list[Task]]:
        """The tasks of each request."""
        return [[task] for task in tasks]

    def temperature(self, tasks: list[Task], attempt: int) -> float:
        """A model that has failed twice needs another path, not only more room."""
        return max(RETRY_TEMPERATURE * (attempt > 1), *(task.temperature for task in tasks))

    def request(self, model: str, signature: Signature, demos: list[Any], inputs: Values, attempt: int) -> Request:
        prompt = self.format(signature, demos, inputs)
        config = self.configure(signature, inputs["tasks"], attempt)
        return Request(model=model, system=prompt.system, messages=prompt.messages, config=config)

    def __call__(
        self, lm: dspy.LM, lm_kwargs: Values, signature: Signature, demos: list[Any], inputs: Values
    ) -> list[Values]:
        response = lm(self.request(lm.model, signature, demos, inputs, lm_kwargs.get("attempt", 0)))
        return [{"results": self.read(signature, inputs["tasks"], response)}]


def result_type(signature: Signature) -> type[Result]:
    return get_args(signature.output_fields["results"].annotation)[0]


def context_of(signature: Signature, inputs: Values) -> Values:
    """The inputs that all tasks share, as JSON values in the signature's order."""
    return {
        name: to_jsonable_python(inputs.get(name, None if field.is_required() else field.get_default()))
        for name, field in signature.input_fields.items()
        if name != "tasks"
    }


def examples(demos: list[Any], job: str) -> Iterator[tuple[Values, Values]]:
    """Each demonstrated task of this job with its result. A loaded program holds dicts where a new one has models."""
    for demo in demos:
        results = {result["id"]: result for result in to_jsonable_python(demo["results"])}
        for task in to_jsonable_python(demo["tasks"]):
            if task.get("job", "") == job and task["id"] in results:
                yield task, results[task["id"]]


def reply_text(response: Response) -> str:
    text = THINKING.sub("", text_of(response.message)).strip()
    if not text:
        raise Unusable("the reply was empty")
    return text
