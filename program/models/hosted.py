"""Models behind an HTTP endpoint. Each request is one attempt; the runner owns all retries."""

import re
import threading
from abc import abstractmethod
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace

from dspy import lm15
from dspy.clients.costs import estimate_cost
from dspy.clients.engines import LM15Engine
from dspy.clients.model_metadata import model_info
from dspy.lm15 import Request, Response

from program.models.engine import Engine, Transient, settle
from program.models.faults import quote, refusal
from program.models.providers import Endpoint
from signatures.errors import ModelError

AT_ONCE = 4
# Options that some models refuse, with the words of the refusal. The prompt states the schema too.
DISPENSABLE = {
    "response_format": re.compile(r"response.?format|schema|output.config|structured output|JSON mode", re.IGNORECASE),
    "temperature": re.compile("temperature", re.IGNORECASE),
}


class HostedEngine(Engine):
    def __init__(self, endpoint: Endpoint, timeout: float, vendor: str) -> None:
        """`vendor` is the provider's name in DSPy's table of models and prices."""
        super().__init__(endpoint.name)
        self.endpoint, self.timeout, self.vendor = endpoint, timeout, vendor
        # Reasoning models refuse a temperature, or loop at a low one.
        self.refused = {"temperature"} if model_info(vendor, endpoint.model).get("supports_reasoning") else set()

    @abstractmethod
    def send(self, request: Request) -> Response:
        """Raises ModelError for a refusal; any other exception counts as a broken connection."""

    def start(self, requests: list[Request]) -> list[Future[Response]]:
        futures: list[Future[Response]] = [Future() for _ in requests]
        calls = deque(zip(requests, futures, strict=True))
        for _ in requests[:AT_ONCE]:
            # Not a thread pool: Python waits for those at exit, and Ctrl-C must not wait for a server.
            threading.Thread(target=self.work, args=(calls,), daemon=True).start()
        return futures

    def work(self, calls: deque[tuple[Request, Future[Response]]]) -> None:
        with suppress(IndexError):
            while True:
                request, future = calls.popleft()
                if future.set_running_or_notify_cancel():
                    self.attempt(request, future)

    def attempt(self, request: Request, future: Future[Response]) -> None:
        # A socket's timeout never fires on a server that sends a byte now and then.
        late = Transient(f"{self.endpoint.host} did not answer within {self.timeout:g} s")
        deadline = threading.Timer(self.timeout, settle, (future, late))
        deadline.daemon = True
        deadline.start()
        try:
            settle(future, self.send(replace(request, config=replace(request.config, **dict.fromkeys(self.refused)))))
        except ModelError as error:
            settle(future, error)
        except Exception as error:
            cause = quote(self.endpoint, str(error)) or type(error).__name__
            settle(future, Transient(f"no complete reply came from {self.endpoint.host} ({cause})"))
        finally:
            deadline.cancel()

    def fault(self, request: Request, status: int, message: str, wait: float | None, code: str) -> ModelError:
        for option, words in DISPENSABLE.items():
            if status in (400, 422) and getattr(request.config, option) is not None and words.search(message):
                self.refused = self.refused | {option}
                return Transient(f"it does not take the option {option}, which is now left out", 0)
        return refusal(self.endpoint, status, message, wait, code)

    def cost(self, response: Response) -> float | None:
        if self.endpoint.provider.self_hosted:
            return 0.0
        return estimate_cost(response, provider=self.vendor, requested_model=self.endpoint.model)[0]


class DSPyEngine(HostedEngine):
    """Anthropic and every OpenAI-compatible server, through DSPy's own client."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self.route = f"{endpoint.provider.prefix}/{endpoint.model}"
        vendor = LM15Engine().resolve(self.route).provider
        super().__init__(endpoint, timeout, vendor)
        # With no environment, the client can find no other key or address than these.
        config = lm15.RouterConfig(
            env={},
            api_keys={vendor: endpoint.key or "none"},
            base_urls={vendor: endpoint.url},
            timeouts=lm15.Timeouts(read=timeout + 1, write=timeout + 1),
        )
        self.client = LM15Engine(config, model_type="chat")

    def send(self, request: Request) -> Response:
        try:
            return self.client.complete(replace(request, model=self.route))
        except lm15.ProviderError as error:
            if not error.status or error.status < 300:
                raise
            raise self.fault(
                request, error.status, error.message, error.retry_after, error.provider_code or ""
            ) from None
