"""The queue. One thread runs every job, so each model is loaded once and never shared between runs."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from fastapi import HTTPException

from signatures.errors import Cancelled
from signatures.events import Event

RETRY_SECONDS = 30
_HEARTBEAT_SECONDS = 15
# Finished jobs whose events can still be replayed in full.
_REMEMBERED = 20


class Job:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.error: str | None = None
        """Why it stopped, when that could not be saved."""
        self.stop = threading.Event()
        self.future: Future[Any] = Future()
        self._listeners: set[Callable[[], object]] = set()

    def emit(self, event: Event) -> None:
        self.events.append(event)
        self.wake()

    def wake(self) -> None:
        for listener in list(self._listeners):
            listener()

    def cancel(self) -> None:
        """A waiting job is dropped at once; a working one stops at its next model call."""
        self.stop.set()
        self.future.cancel()

    async def follow(self, start: int = 0) -> AsyncIterator[tuple[int, Event | None]]:
        """Each event from `start` with its number, until the job ends. None stands for a long silence."""
        changed, loop = asyncio.Event(), asyncio.get_running_loop()

        def listener() -> None:
            loop.call_soon_threadsafe(changed.set)

        self._listeners.add(listener)
        try:
            while True:
                changed.clear()
                ended = self.future.done()
                while start < len(self.events):
                    yield start, self.events[start]
                    start += 1
                if ended:
                    return
                try:
                    await asyncio.wait_for(changed.wait(), _HEARTBEAT_SECONDS)
                except TimeoutError:
                    yield start, None
        finally:
            self._listeners.discard(listener)

    async def result(self) -> Any:
        async for _ in self.follow():
            pass
        if self.future.cancelled():
            raise Cancelled("Stopped before it began.")
        return self.future.result()


class Jobs:
    def __init__(self, size: int) -> None:
        """`size` jobs may wait behind the one that is working."""
        self.size = size
        self.lock = threading.RLock()
        self._jobs: dict[str, Job] = {}
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="lessonproof-worker")

    def get(self, id: str) -> Job | None:
        return self._jobs.get(id)

    def active(self) -> dict[str, Job]:
        return {id: job for id, job in self._jobs.copy().items() if not job.future.done()}

    def require_room(self) -> None:
        if len(self.active()) > self.size:
            message = f"The queue is full, with {self.size} waiting. Try again when a run ends, or stop one."
            raise HTTPException(429, message, {"Retry-After": str(RETRY_SECONDS)})

    def submit(self, id: str, work: Callable[[Job], Any]) -> Job:
        with self.lock:
            active = self.active()
            if id in active:
                raise HTTPException(409, f"Run {id} is already going on. Follow it, or stop it first.")
            self.require_room()
            job = Job()
            job.future = self._worker.submit(work, job)
            job.future.add_done_callback(lambda _: job.wake())
            finished = [pair for pair in self._jobs.items() if pair[0] not in active]
            self._jobs = {**dict(finished[-_REMEMBERED:]), **active, id: job}
            return job

    def close(self) -> None:
        """Stops everything. The runs are on disk, and can be resumed."""
        with self.lock:
            for job in reversed(self.active().values()):
                job.cancel()
        self._worker.shutdown(wait=False)
