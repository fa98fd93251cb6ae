"""Runs a signature's tasks on the model of a role: batching, retries, the journal, usage and cancelling."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import Any

import dspy
from dspy.lm15 import Request, Response

from program.models.adapter import TaskAdapter, Values, result_type
from program.models.engine import Engine, Transient, Unusable
from program.models.journal import Journal, Store
from program.settings import ModelRole, Settings
from program.tracing import span
from signatures.errors import Cancelled, ModelError
from signatures.events import Emit, Notice
from signatures.runs import Usage
from signatures.tasks import Result, Task

POLL_SECONDS = 0.1
TOKEN_COUNTS = ("input_tokens", "output_tokens")
UNFINISHED = {
    "length": "the reply was cut off",
    "content_filter": "its safety filter blocked the reply",
    "error": "it stopped with an error",
}


class Model:
    def __init__(self, engine: Engine, adapter: TaskAdapter, capable: bool) -> None:
        self.engine, self.adapter, self.capable = engine, adapter, capable
        # DSPy's cache would replay a bad reply, and its retries wait without limit.
        self.lm = dspy.LM(engine.name, engine=engine, cache=False, num_retries=0)


@dataclass
class Call:
    tasks: list[Task]
    request: Request
    started: int


class Runner:
    """One for each run."""

    def __init__(
        self,
        settings: Settings,
        model_for: Callable[[ModelRole], Model],
        emit: Emit,
        journal: Store | None,
        stop: threading.Event,
    ) -> None:
        self.settings, self.model_for, self.emit, self.journal, self.stop = settings, model_for, emit, journal, stop
        self.usage = Usage()
        """`seconds` is the time spent waiting for models."""
        self.lock = threading.Lock()

    def capable(self, role: ModelRole) -> bool:
        return self.model_for(role).capable

    def lm(self, role: ModelRole) -> dspy.LM:
        """The bare model, for optimizers. Its calls are not retried, saved or counted."""
        model = self.model_for(role)
        model.engine.prepare(self.emit, self.stop)
        return model.lm

    def warm(self, role: ModelRole) -> None:
        """Starts loading the role's model in the background, if it is already on this machine."""
        self.model_for(role).engine.warm()

    def ask(
        self,
        role: ModelRole,
        predictor: dspy.Predict,
        tasks: Sequence[Task],
        on_result: Callable[[Any], None] | None = None,
        *,
        optional: bool = False,
        **context: Any,
    ) -> list[Any]:
        """The result of each task, in order. `on_result` gets each as it arrives, on the caller's thread.

        With `optional`, a task whose own reply is unusable is left out instead of being retried.
        Raises ModelError when the retries are spent, and Cancelled when `stop` is set.
        """
        if len({task.id for task in tasks}) < len(tasks):
            raise ValueError("Tasks that are asked together need different ids.")
        self.pause(0)
        started = time.monotonic()
        try:
            return Question(self, role, predictor, context, on_result, optional).answer(tasks) if tasks else []
        finally:
            with self.lock:
                self.usage.seconds += time.monotonic() - started

    def pause(self, seconds: float) -> None:
        if self.stop.wait(seconds):
            raise Cancelled("The run was stopped.")

    def count(self, response: Response, cost: float | None) -> None:
        with self.lock:
            self.usage.input_tokens += response.usage.input_tokens or 0
            self.usage.output_tokens += response.usage.output_tokens or 0
            self.usage.requests += 1
            self.usage.cost = None if cost is None or self.usage.cost is None else self.usage.cost + cost


class Question:
    """One `ask`: rounds of requests, each for the tasks that have no result yet."""

    def __init__(
        self,
        runner: Runner,
        role: ModelRole,
        predictor: dspy.Predict,
        context: Values,
        on_result: Callable[[Any], None] | None,
        optional: bool,
    ) -> None:
        self.runner, self.role, self.predictor, self.context = runner, role, predictor, context
        self.on_result, self.optional = on_result, optional
        self.model = runner.model_for(role)
        self.name = self.model.engine.name
        store: Store = dict[str, str]() if runner.journal is None else runner.journal
        self.journal = Journal(store, self.name, predictor.signature, predictor.demos, context)
        self.results: dict[str, Result | None] = {}
        """None marks an optional task that was given up."""
        self.attempt = 0
        self.most: int | None = None
        """The most tasks in one request, once a reply has been cut off."""

    def answer(self, tasks: Sequence[Task]) -> list[Result]:
        for task in tasks:
            if saved := self.journal.find(task):
                self.accept(saved)
        retries = 0
        while pending := [task for task in tasks if task.id not in self.results]:
            self.model.engine.prepare(self.runner.emit, self.runner.stop)
            known = len(self.results)
            if failure := self.round(pending):
                # A rate limit that lets some requests through each time is slow, not broken.
                progressed = isinstance(failure, Transient) and len(self.results) > known
                retries = 1 if progressed else retries + 1
                self.recover(failure, retries)
        return [result for task in tasks if (result := self.results[task.id])]

    def recover(self, failure: ModelError, retries: int) -> None:
        """Gets ready for one more round, or raises."""
        settings = self.runner.settings
        if retries > settings.model_retries:
            tries = f"{retries} tries" if retries > 1 else "1 try"
            raise ModelError(f"{self.name} failed after {tries}: {failure}. Try again, or choose another model.")
        if not isinstance(failure, Transient):
            self.attempt += 1
            if not self.model.engine.embedded:
                self.runner.emit(Notice(text=f"{self.name}: {failure}. Asking again."))
            return
        seconds = min(2 ** (retries - 1), settings.max_wait) if failure.wait is None else failure.wait
        if seconds > settings.max_wait:
            raise ModelError(
                f"{self.name}: {failure}. It asks for a wait of {seconds:.0f} s, which is over the limit of "
                f"{settings.max_wait:g} s. Try again after that, or raise LESSONPROOF_MAX_WAIT."
            )
        self.runner.emit(Notice(text=f"{self.name}: {failure}. Trying again in {seconds:.0f} s."))
        self.runner.pause(seconds)

    def round(self, tasks: list[Task]) -> ModelError | None:
        """Starts all requests together and takes replies as they come. Returns the failure to recover from."""
        adapter, signature, demos = self.model.adapter, self.predictor.signature, self.predictor.demos
        most = self.most or len(tasks)
        calls = [
            Call(
                group,
                adapter.request(self.name, signature, demos, {**self.context, "tasks": group}, self.attempt),
                time.time_ns(),
            )
            for first in range(0, len(tasks), most)
            for group in adapter.group(signature, demos, self.context, tasks[first : first + most])
        ]
        running = dict(zip(self.model.engine.start([call.request for call in calls]), calls, strict=True))
        failures: list[ModelError] = []
        try:
            while running:
                wait(running, POLL_SECONDS, FIRST_COMPLETED)
                for future in [future for future in running if future.done()]:
                    try:
                        self.finish(running.pop(future), future)
                    except ModelError as failure:
                        failures.append(failure)
                        if not isinstance(failure, Unusable):
                            # Send nothing more, but keep what is already on its way.
                            running = {other: call for other, call in running.items() if not other.cancel()}
                self.runner.pause(0)
        finally:
            for future in running:
                future.cancel()
        for fatal in failures:
            if not isinstance(fatal, Transient | Unusable):
                raise fatal
        return max(failures, key=lambda failure: getattr(failure, "wait", -1) or 0, default=None)

    def finish(self, call: Call, future: Future[Response]) -> None:
        try:
            results = {result.id: result for result in self.predict(call, future)}
        except Unusable:
            # A capable model answers everything at once, so a reply with nothing in it is an outage.
            if self.model.capable or not self.optional:
                raise
            results = {}
        for task in call.tasks:
            if task.id in results:
                self.journal.save(task, results[task.id])
            elif self.optional:
                self.results[task.id] = None
        for result in results.values():
            self.accept(result)
        if missing := sum(task.id not in self.results for task in call.tasks):
            raise Unusable(f"the reply left {missing} of {len(call.tasks)} tasks unanswered")

    def predict(self, call: Call, future: Future[Response]) -> list[Result]:
        engine = self.model.engine
        asked = {"gen_ai.operation.name": "chat", "gen_ai.request.model": self.name}
        kind = result_type(self.predictor.signature).__name__
        with span("model call", call.started, role=self.role, result=kind, tasks=len(call.tasks), **asked) as note:
            response = future.result()
            self.runner.count(response, engine.cost(response))
            note(**{f"gen_ai.usage.{side}": getattr(response.usage, side) or 0 for side in TOKEN_COUNTS})
            if response.finish_reason == "length" and self.model.capable:
                self.most = -(-len(call.tasks) // 2)
            if response.finish_reason in UNFINISHED:
                raise Unusable(UNFINISHED[response.finish_reason])
            with (
                engine.answering(call.request, future),
                dspy.context(lm=self.model.lm, adapter=self.model.adapter, disable_history=True),
            ):
                return self.predictor(tasks=call.tasks, config={"attempt": self.attempt}, **self.context).results

    def accept(self, result: Result) -> None:
        self.results[result.id] = result
        if self.on_result:
            self.on_result(result)
