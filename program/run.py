"""One run's bookkeeping: its record, its saved steps and its use of models."""

import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import TypeVar

from pydantic import BaseModel

from program.studio import Studio
from program.tracing import span
from signatures.errors import Cancelled, LessonproofError
from signatures.events import Emit, Event, Notice, Step
from signatures.runs import Record, Status, Usage

Saved = TypeVar("Saved", bound=BaseModel)


class Run:
    def __init__(self, studio: Studio, record: Record, listener: Emit, stop: threading.Event | None) -> None:
        self.studio, self.record, self.listener, self.stop = studio, record, listener, stop
        self.steps = studio.runs.journal(record.run_id, "steps")
        self.calls = studio.runs.journal(record.run_id, "calls")
        self.status_on_failure = Status.GENERATION_ERROR
        self.earlier, self.began = record.usage, time.monotonic()
        self.saving = threading.Lock()
        self.runner = studio.models.runner(emit=self.emit, journal=self.calls, stop=stop, model=record.request.model)

    def step(self, name: str, text: str, kind: type[Saved], work: Callable[[], Saved]) -> Saved:
        """Do `work` once. A resumed run gets back what was saved under `name`."""
        if saved := self.steps.get(name):
            return kind.model_validate_json(saved)
        if self.stop and self.stop.is_set():
            raise Cancelled("Stopped.")
        stage = name.partition("-")[0]
        self.status_on_failure = Status.EVALUATION_ERROR if stage == "evaluate" else Status.GENERATION_ERROR
        self.save()
        self.emit(Step(name=stage, text=text))
        with span(stage, run_id=self.record.run_id, step=name):
            result = work()
        self.steps[name] = result.model_dump_json()
        return result

    def emit(self, event: Event) -> None:
        if isinstance(event, Notice) and event.text not in self.record.notices:
            self.record.notices.append(event.text)
        # So that the tokens of a run that is killed in mid-step are still counted.
        if self.usage().requests != self.record.usage.requests:
            self.save()
        self.listener(event)

    def notice(self, text: str) -> None:
        self.emit(Notice(text=text))

    def usage(self) -> Usage:
        """The whole run's, before and after any resume."""
        seconds = time.monotonic() - self.began
        return total(self.earlier, self.runner.usage.model_copy(update={"seconds": seconds}))

    def save(self) -> None:
        with self.saving:
            self.record.usage = self.usage()
            self.studio.runs.save(self.record)

    def explain(self, error: Exception) -> str:
        """One line for the user. The traceback of an unexpected error goes into a file."""
        if isinstance(error, LessonproofError):
            return str(error)
        path = self.studio.settings.home / f"crash-{self.record.run_id}.txt"
        with suppress(OSError):
            path.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
        return f"Unexpected {type(error).__name__}: {error}. The details are in {path}."


def total(one: Usage, other: Usage) -> Usage:
    return Usage(
        requests=one.requests + other.requests,
        input_tokens=one.input_tokens + other.input_tokens,
        output_tokens=one.output_tokens + other.output_tokens,
        cost=None if one.cost is None or other.cost is None else one.cost + other.cost,
        seconds=round(one.seconds + other.seconds, 2),
    )


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
