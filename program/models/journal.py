"""Keeps each finished result, so that a resumed run repeats no model call."""

import hashlib
import json
from typing import Any, Protocol

from pydantic import ValidationError
from pydantic_core import to_json

from program.models.adapter import Signature, Values, context_of, result_type
from signatures.tasks import Result, Task

# Part of every key, so that entries in another format are never found.
FORMAT = 1


class Store(Protocol):
    def get(self, key: str, /) -> str | None: ...

    def __setitem__(self, key: str, value: str, /) -> None: ...


class Journal:
    """The entries for one question: one model, signature and context."""

    def __init__(self, store: Store, model: str, signature: Signature, demos: list[Any], context: Values) -> None:
        self.store = store
        self.result = result_type(signature)
        shown = [dict(demo.items()) for demo in demos]
        schema = self.result.model_json_schema()
        self.question = to_json([FORMAT, model, signature.instructions, schema, shown, context_of(signature, context)])

    def key(self, task: Task) -> str:
        return hashlib.sha256(self.question + to_json([task, task.form, task.temperature])).hexdigest()

    def find(self, task: Task) -> Result | None:
        try:
            return self.result.model_validate_json(self.store.get(self.key(task)) or "")
        except ValidationError:
            return None

    def save(self, task: Task, result: Result) -> None:
        self.store[self.key(task)] = json.dumps({**result.model_dump(mode="json"), "odds": result.odds})
