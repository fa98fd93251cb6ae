"""The adapter for small models: one task a request, with all that tasks share at the front of the prompt."""

import zlib
from typing import Any

from dspy.adapters import Prompt
from dspy.lm15 import Config, Message, Response
from pydantic import ValidationError

from program.models.adapter import Signature, TaskAdapter, Values, context_of, examples, reply_text, result_type
from program.models.engine import Unusable
from program.models.lines import Layout, present, write_lines
from signatures.tasks import Result, Task

# A hosted model cannot be held to a pattern, and may think before it answers.
HOSTED_ROOM = 256


class CompactAdapter(TaskAdapter):
    def __init__(self, embedded: bool) -> None:
        super().__init__()
        self.embedded = embedded

    def format(self, signature: Signature, demos: list[Any], inputs: Values) -> Prompt:
        (task,) = inputs["tasks"]
        layout = Layout(result_type(signature))
        context = {name: value for name, value in context_of(signature, inputs).items() if present(value)}
        parts = signature.instructions, write_lines(context), task.job, layout.guide()
        turns = []
        for shown, result in examples(demos, task.job):
            turns += [self.question(shown), Message.assistant(layout.write(result))]
        turns.append(self.question(task.model_dump(mode="json")))
        return Prompt(system="\n\n".join(filter(None, parts)), messages=turns)

    def question(self, task: Values) -> Message:
        fields = {name: value for name, value in task.items() if name not in Task.PLUMBING and present(value)}
        if task.get("start") and not self.embedded:
            fields["begin_your_reply_with"] = task["start"]
        return Message.user(write_lines(fields) or "Begin.")

    def configure(self, signature: Signature, tasks: list[Task], attempt: int) -> Config:
        (task,) = tasks
        room = 2 ** min(attempt, 3)
        temperature = self.temperature(tasks, attempt)
        if not self.embedded:
            return Config(max_tokens=(task.max_tokens + HOSTED_ROOM) * room, temperature=temperature)
        layout = Layout(result_type(signature))
        prefill, pattern = layout.constrain(task.start, task.form)
        return Config(
            max_tokens=task.max_tokens * room,
            temperature=temperature,
            seed=zlib.crc32(f"{task.id} {attempt}".encode()),
            extensions={"prefill": prefill, "pattern": pattern, "choices": layout.choices},
        )

    def read(self, signature: Signature, tasks: list[Task], response: Response) -> list[Result]:
        result = result_type(signature)
        odds = (response.provider_data or {}).get("odds", {}) if self.embedded else {}
        try:
            return [result(id=tasks[0].id, odds=odds, **Layout(result).read(reply_text(response)))]
        except ValidationError:
            raise Unusable("the reply was not in the form asked for") from None
