"""OpenTelemetry spans for steps and model calls. Nothing is imported or sent unless an endpoint is set."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from program.settings import Settings, secret

Value = str | int | float | bool
EXPORT_SECONDS = 3

_endpoint: str | None = None
_provider: Any = None


def configure(settings: Settings) -> None:
    """Safe to call for every run."""
    global _endpoint, _provider
    if settings.otlp_endpoint == _endpoint:
        return
    if _provider is not None:
        _provider.shutdown()
    _endpoint, _provider = settings.otlp_endpoint, None
    if _endpoint is None:
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from opentelemetry.util.re import parse_env_headers

    # A collector that is down earns one line, not one for each retry.
    logging.getLogger("opentelemetry").setLevel(logging.ERROR)
    url = _endpoint.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
    headers = dict(parse_env_headers(secret("OTEL_EXPORTER_OTLP_HEADERS") or "", liberal=True))
    _provider = TracerProvider(resource=Resource.create({"service.name": "lessonproof"}))
    _provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url, headers=headers, timeout=EXPORT_SECONDS)))


@contextmanager
def span(name: str, started: int | None = None, **attributes: Value) -> Iterator[Callable[..., None]]:
    """Yields a function that adds attributes. Give names, counts and statuses, never a lesson's or source's text.

    `started` backdates the span to a `time.time_ns()`, for work that ran on another thread.
    """
    if _provider is None:
        yield lambda **more: None
        return
    from opentelemetry.trace import StatusCode

    # An error's message can quote a lesson, so only its type is recorded.
    with _provider.get_tracer("lessonproof").start_as_current_span(
        name, attributes=attributes, start_time=started, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield lambda **more: current.set_attributes(more)
        except BaseException as error:
            current.set_status(StatusCode.ERROR, type(error).__name__)
            raise
