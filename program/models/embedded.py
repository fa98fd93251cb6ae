"""The keyless default: a DSPy engine that runs a model on this machine.

The model runs in a child process. OpenVINO holds Python's global lock for seconds at a time, which would
freeze progress, Ctrl-C and the web service.
"""

import atexit
import json
import pickle
import threading
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue

from dspy.lm15 import Request, Response, Usage

from program.models.child import Child
from program.models.engine import Engine, Transient, make_response, settle, text_of, too_long
from program.models.messages import Cancel, Order, Reply
from program.models.prepare import prepare, prepared
from program.settings import Settings
from signatures.errors import InputError
from signatures.events import Emit, ignore

WORKER = "program.models.worker"


class EmbeddedEngine(Engine):
    embedded = True

    def __init__(self, model: str, settings: Settings) -> None:
        super().__init__(f"local/{model}")
        self.model, self.settings = model, settings
        self.lock = threading.Lock()
        self.worker: Worker | None = None

    def prepare(self, emit: Emit, stop: threading.Event) -> None:
        prepare(self.model, self.settings, emit, stop)

    def warm(self) -> None:
        if prepared(self.model, self.settings):
            self.running()

    def running(self) -> "Worker":
        """The worker, started anew if the last one failed."""
        with self.lock:
            if self.worker is None or self.worker.failure:
                self.worker = Worker(prepare(self.model, self.settings, ignore, threading.Event()), self.settings)
            return self.worker

    def start(self, requests: list[Request]) -> list[Future[Response]]:
        return self.running().start(requests)


class Worker:
    """Our end of the model's process."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder = folder
        try:
            limit = json.loads((folder / "config.json").read_bytes()).get("max_position_embeddings")
            (folder / "tokenizer.json").stat()
        except (OSError, ValueError):
            raise InputError(
                f"{folder} lacks a readable config.json or tokenizer.json. Replace or delete it."
            ) from None
        self.context = min(settings.context_tokens, limit or settings.context_tokens)
        self.child = Child(WORKER, folder, settings.batch_size, self.context)
        self.outbox: SimpleQueue[list[Order] | list[Cancel]] = SimpleQueue()
        self.calls: dict[int, tuple[Request, Future[Response]]] = {}
        self.numbers = count()
        self.failure: str | None = None
        atexit.register(self.child.kill)
        for task in (self.write, self.read):
            threading.Thread(target=task, daemon=True).start()

    def start(self, requests: list[Request]) -> list[Future[Response]]:
        orders = [order(next(self.numbers), request) for request in requests]
        futures = [self.expect(sent.number, request) for sent, request in zip(orders, requests, strict=True)]
        # One message, so that what is batched together never depends on timing.
        self.outbox.put(orders)
        if self.failure:
            self.fail()
        return futures

    def expect(self, number: int, request: Request) -> Future[Response]:
        def forget(future: Future[Response]) -> None:
            del self.calls[number]
            if future.cancelled():
                self.outbox.put([Cancel(number)])

        future: Future[Response] = Future()
        self.calls[number] = request, future
        future.add_done_callback(forget)
        return future

    def write(self) -> None:
        with suppress(OSError), self.child.stdin as orders:
            while not self.failure:
                pickle.dump(self.outbox.get(), orders)
                orders.flush()

    def read(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError), self.child.stdout as replies:
            while True:
                self.deliver(pickle.load(replies))
        self.failure = self.child.last_words()
        self.fail()

    def deliver(self, reply: Reply) -> None:
        if not (call := self.calls.get(reply.number)):
            return
        request, future = call
        if reply.finish == "overflow":
            settle(future, too_long(reply.input_tokens, self.context))
        else:
            usage = Usage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
            settle(future, make_response(request, reply.text, reply.finish, usage, odds=reply.odds))

    def fail(self) -> None:
        self.outbox.put([])  # Wakes the writer, so that it ends.
        for _, future in list(self.calls.values()):
            settle(future, Transient(f"the process that runs {self.folder} stopped ({self.failure})", 0))


def order(number: int, request: Request) -> Order:
    config = request.config
    turns = [("system", request.system or ""), *((turn.role, text_of(turn)) for turn in request.messages)]
    return Order(number, turns, config.max_tokens, config.temperature or 0, config.seed or 0, **config.extensions or {})
