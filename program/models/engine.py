"""What every model offers: DSPy's one-request engine contract, and a way to start many requests together."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import Any, Self

from dspy.lm15 import Message, Request, Response, Usage

from signatures.errors import ModelError
from signatures.events import Emit


class Unusable(ModelError):
    """A reply arrived, but it is empty, cut off or malformed."""


class Transient(ModelError):
    """A failure that may pass. `wait` is the pause in seconds that the provider asked for."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Engine(ABC):
    embedded = False
    """Whether it runs in this process, where replies can be prefilled and held to a grammar."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._started = threading.local()

    @abstractmethod
    def start(self, requests: list[Request]) -> list[Future[Response]]:
        """Returns at once. Cancelling a future abandons its request; a failure is a ModelError."""

    def prepare(self, emit: Emit, stop: threading.Event) -> None:  # noqa: B027
        """Does whatever must be done once before the model's first use."""

    def warm(self) -> None:  # noqa: B027
        """Starts loading in the background. Never downloads."""

    def cost(self, response: Response) -> float | None:
        """US dollars, or None when the price is unknown."""
        return 0.0

    def complete(self, request: Request) -> Response:
        started, future = getattr(self._started, "call", (None, None))
        if future is None or started != request:
            future = self.start([request])[0]
        try:
            return future.result()
        finally:
            future.cancel()

    @contextmanager
    def answering(self, request: Request, future: Future[Response]) -> Iterator[None]:
        """DSPy asks one request at a time. In this block, asking `request` collects the one already started."""
        self._started.call = request, future
        try:
            yield
        finally:
            del self._started.call

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # Optimizers copy programs; they must not copy the weights.
        return self


def too_long(tokens: int, limit: int) -> ModelError:
    return ModelError(
        f"A prompt of about {tokens:,} tokens is over the model's limit of {limit:,}. "
        "Use a shorter text, or raise LESSONPROOF_CONTEXT_TOKENS if the model allows it."
    )


def settle(future: Future[Response], outcome: Response | Exception) -> None:
    with suppress(InvalidStateError):  # The caller cancelled it.
        if isinstance(outcome, Exception):
            future.set_exception(outcome)
        else:
            future.set_result(outcome)


def make_response(request: Request, text: str, finish: str, usage: Usage, **data: Any) -> Response:
    return Response(
        id=None,
        model=request.model,
        message=Message.assistant(text),
        finish_reason=finish,
        usage=usage,
        provider_data=data or None,
    )


def text_of(message: Message) -> str:
    return "".join(part.text for part in message.parts if part.type == "text")
