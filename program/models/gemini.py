"""Gemini through Google's SDK, which shows which quota a 429 is about. DSPy's own route does not."""

import re
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from dspy.lm15 import Request, Response, Usage
from google import genai
from google.genai import errors, types

from program.models.engine import make_response, text_of
from program.models.faults import DAILY
from program.models.hosted import HostedEngine
from program.models.providers import Endpoint

BLOCKED = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")
FINISHES = {"STOP": "stop", "MAX_TOKENS": "length", **dict.fromkeys(BLOCKED, "content_filter")}


class GeminiEngine(HostedEngine):
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        super().__init__(endpoint, timeout, "gemini")
        # The SDK would choose v1; v1beta offers every model and alias.
        options = types.HttpOptions(base_url=endpoint.url, api_version="v1beta", timeout=round((timeout + 1) * 1000))
        self.client = genai.Client(vertexai=False, api_key=endpoint.key, http_options=options)

    def send(self, request: Request) -> Response:
        schema = (request.config.response_format or {}).get("schema")
        config = types.GenerateContentConfig(
            system_instruction=request.system,
            temperature=request.config.temperature,
            max_output_tokens=request.config.max_tokens,
            response_mime_type="application/json" if schema else None,
            response_json_schema=schema,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        turns = [
            types.Content(role="model" if turn.role == "assistant" else "user", parts=[types.Part(text=text_of(turn))])
            for turn in request.messages
        ]
        try:
            reply = self.client.models.generate_content(model=self.endpoint.model, contents=turns, config=config)
        except errors.APIError as error:
            details = str(error.details)
            quotas = " ".join(re.findall(r"'quotaId': '([^']*)'", details))
            message = error.message or ""
            # A daily quota comes with a delay of some seconds too, which means nothing.
            wait = until_midnight() if DAILY.search(f"{quotas} {message}") else delay(details, error.response)
            raise self.fault(request, error.code, message, wait, quotas) from None
        return convert(request, reply)


def delay(details: str, response: Any) -> float | None:
    told = re.search(r"'retryDelay': '(\d+(?:\.\d+)?)s'", details)
    told = told or re.fullmatch(r"(\d+)", response.headers.get("retry-after", ""))
    return float(told[1]) if told else None


def until_midnight() -> float:
    """Gemini's daily quotas reset at midnight Pacific time."""
    now = datetime.now(ZoneInfo("America/Los_Angeles"))
    return datetime.combine(now + timedelta(days=1), time(), now.tzinfo).timestamp() - now.timestamp()


def convert(request: Request, reply: Any) -> Response:
    counts = reply.usage_metadata or types.GenerateContentResponseUsageMetadata()
    # Thinking is billed as output, but counted apart from it.
    written = (counts.candidates_token_count or 0) + (counts.thoughts_token_count or 0)
    usage = Usage(input_tokens=counts.prompt_token_count or 0, output_tokens=written)
    if not reply.candidates:
        blocked = reply.prompt_feedback and reply.prompt_feedback.block_reason
        return make_response(request, "", "content_filter" if blocked else "stop", usage)
    candidate = reply.candidates[0]
    parts = (candidate.content and candidate.content.parts) or []
    text = "".join(part.text for part in parts if part.text and not part.thought)
    return make_response(request, text, FINISHES.get(candidate.finish_reason or "STOP", "error"), usage)
