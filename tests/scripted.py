"""A scripted model for tests. The real Runner, journal and dspy.Predict run around it."""

import json
from concurrent.futures import Future

import dspy
from dspy.lm15 import Message, Request, Usage
from pydantic import ValidationError
from pydantic_core import to_json

from program.models.adapter import TaskAdapter, reply_text, result_type
from program.models.engine import Engine, Unusable, make_response, text_of
from program.models.models import Models
from program.models.runner import Model
from signatures.errors import ModelError


def known_signatures():
    return [kind for kind in dspy.Signature.__subclasses__() if kind.__name__ != "StringSignature"]


def name_of(signature):
    """DSPy renames a signature whose instructions were replaced, so that one is recognised by its fields."""

    def shape(kind):
        return [(name, field.annotation) for name, field in kind.fields.items()]

    if signature.__name__ != "StringSignature":
        return signature.__name__
    return next(kind.__name__ for kind in known_signatures() if shape(kind) == shape(signature))


class ScriptedAdapter(TaskAdapter):
    def __init__(self, capable):
        super().__init__()
        self.capable = capable
        self.asked = {}

    def group(self, signature, demos, context, tasks):
        return [tasks] if self.capable else [[task] for task in tasks]

    def request(self, model, signature, demos, inputs, attempt):
        context = {name: value for name, value in inputs.items() if name != "tasks" and value}
        text = to_json([name_of(signature), sorted(context.items()), inputs["tasks"]]).decode()
        self.asked.setdefault(text, (name_of(signature), inputs))
        return Request(model=model, messages=(Message.user(text),))

    def read(self, signature, tasks, response):
        try:
            return [result_type(signature)(**fields) for fields in json.loads(reply_text(response))]
        except ValidationError:
            raise Unusable("the reply was not in the form asked for") from None


class ScriptedEngine(Engine):
    def __init__(self, adapter, answer):
        super().__init__("scripted")
        self.adapter, self.answer = adapter, answer

    def start(self, requests):
        futures = [Future() for _ in requests]
        for request, future in zip(requests, futures, strict=True):
            try:
                future.set_result(self.reply(request))
            except ModelError as error:
                future.set_exception(error)
        return futures

    def reply(self, request):
        prompt = text_of(request.messages[-1])
        name, inputs = self.adapter.asked[prompt]
        context = {key: value for key, value in inputs.items() if key != "tasks"}
        answers = [(task, self.answer(name, task, context)) for task in inputs["tasks"]]
        results = [{"id": task.id, **fields} for task, fields in answers if fields is not None]
        text = to_json(results).decode()
        usage = Usage(input_tokens=len(prompt.split()), output_tokens=len(text.split()))
        return make_response(request, text, "stop" if results else "length", usage)


class ScriptedModels(Models):
    def __init__(self, settings, answer, capable):
        super().__init__(settings)
        self.answer, self.is_capable = answer, capable

    def load(self, endpoint):
        adapter = ScriptedAdapter(self.is_capable)
        engine = ScriptedEngine(adapter, self.answer)
        return Model(engine, adapter, self.is_capable)


def scripted_models(settings, answer, capable=False):
    """`answer(signature_name, task, context)` gives a dict of result fields, which may include `odds`.

    It returns None for a reply that is cut off, and raises ModelError for an outage.
    """
    return ScriptedModels(settings, answer, capable)
