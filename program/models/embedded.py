"""The keyless default: a DSPy engine that runs a model in this process, on a thread of its own."""

import atexit
import json
import threading
from concurrent.futures import Future
from pathlib import Path
from queue import SimpleQueue

from dspy.lm15 import Request, Response

from program.models.engine import Engine, settle
from program.models.prepare import prepare
from program.settings import Settings
from signatures.errors import ModelError
from signatures.events import Emit, ignore

Calls = list[tuple[Request, Future[Response]]]


class EmbeddedEngine(Engine):
    embedded = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(f"local/{settings.local_model}")
        self.settings = settings
        self.inbox: SimpleQueue[Calls | None] = SimpleQueue()
        self.lock = threading.Lock()
        self.thread: threading.Thread | None = None

    def warm(self, emit: Emit, stop: threading.Event) -> None:
        """Prepares the model if this is its first use, then loads it in the background."""
        with self.lock:
            if self.thread is None:
                folder = prepare(self.settings, emit, stop)
                self.thread = threading.Thread(target=self.serve, args=(folder,), name="embedded model", daemon=True)
                self.thread.start()
                # The process aborts if Python shuts down around a thread that is inside OpenVINO.
                atexit.register(self.close)

    def start(self, requests: list[Request]) -> list[Future[Response]]:
        self.warm(ignore, threading.Event())
        calls: Calls = [(request, Future()) for request in requests]
        self.inbox.put(calls)
        return [future for _, future in calls]

    def close(self) -> None:
        with self.lock:
            if self.thread is not None:
                self.inbox.put(None)
                self.thread.join()
                self.thread = None

    def serve(self, folder: Path) -> None:
        calls: Calls | None = []
        while calls is not None:
            unfinished = calls
            try:
                self.run(folder, unfinished)
                return
            except Exception as error:
                # A pipeline that has failed stays broken, so the next request loads a new one.
                cause = (str(error).strip().splitlines() or [type(error).__name__])[-1]
                advice = f"If this happens again, replace the model in {folder}."
                for _, future in unfinished:
                    settle(future, ModelError(f"The embedded model failed: {cause.rstrip('.')}. {advice}"))
            calls = self.inbox.get()

    def run(self, folder: Path, unfinished: Calls) -> None:
        """Serves until closed. `unfinished` always holds the calls that a failure would strand."""
        from program.models.batch import Batch

        limit = json.loads((folder / "config.json").read_bytes()).get("max_position_embeddings")
        context = min(self.settings.context_tokens, limit or self.settings.context_tokens)
        batch = Batch(folder, self.settings.batch_size, context)
        calls: Calls | None = list(unfinished)
        while calls is not None:
            for call in calls:
                batch.add(*call)
            if self.inbox.empty():
                batch.step()
            calls = [] if batch.busy and self.inbox.empty() else self.inbox.get()
            unfinished[:] = [call for call in unfinished if not call[1].done()] + (calls or [])
