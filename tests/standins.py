"""Loopback servers that speak the wire formats of Gemini, Anthropic and OpenAI-compatible services.

with StandIn(answer) as server:
    Settings(model="openai/stand-in", api_base=server.url("openai"))

`answer` is the function that `scripted_models` takes. Each name in `server.faults` spoils one request, in order;
`server.always` spoils all that follow.
"""

import importlib
import json
import pkgutil
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

import signatures
from program.models.bulk import dump, reply_schema
from signatures.errors import ModelError
from tests.scripted import known_signatures

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 200
FINISHES = {
    "gemini": {"stop": "STOP", "cut off": "MAX_TOKENS", "blocked": "SAFETY"},
    "anthropic": {"stop": "end_turn", "cut off": "max_tokens", "blocked": "refusal"},
    "openai": {"stop": "stop", "cut off": "length", "blocked": "content_filter"},
}
# Status, then the error's name at Gemini, Anthropic and OpenAI, then the message.
REFUSALS = {
    "per minute": (429, "RESOURCE_EXHAUSTED", "rate_limit_error", "rate_limit_exceeded", "Too many tokens per minute."),
    "per day": (429, "RESOURCE_EXHAUSTED", "rate_limit_error", "rate_limit_exceeded", "Limit on requests per day."),
    "bad key": (401, "UNAUTHENTICATED", "authentication_error", "invalid_api_key", "Incorrect API key: {key}."),
    "retired": (404, "NOT_FOUND", "not_found_error", "model_not_found", "This model is no longer available."),
    "overloaded": (503, "UNAVAILABLE", "overloaded_error", "server_error", "The model is overloaded."),
    "no schema": (400, "INVALID_ARGUMENT", "invalid_request_error", "invalid_value", "json_schema is not supported."),
}


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict

    @property
    def dialect(self):
        if self.path.endswith(":generateContent"):
            return "gemini"
        return "anthropic" if self.path.endswith("/messages") else "openai"

    @property
    def key(self):
        bearer = self.headers.get("authorization", "").removeprefix("Bearer ")
        return self.headers.get("x-goog-api-key") or self.headers.get("x-api-key") or bearer

    @property
    def system(self):
        if self.dialect == "gemini":
            return words(self.body["systemInstruction"]["parts"])
        return words(self.body["system"] if self.dialect == "anthropic" else self.body["messages"][0]["content"])

    @property
    def question(self):
        if self.dialect == "gemini":
            return words(self.body["contents"][-1]["parts"])
        return words(self.body["messages"][-1]["content"])


def words(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def find_signature(system):
    for module in pkgutil.iter_modules(signatures.__path__):
        importlib.import_module(f"signatures.{module.name}")
    ours = [kind for kind in known_signatures() if "results" in kind.output_fields]
    fitting = [kind for kind in ours if dump(reply_schema(kind)) in system]
    return max(fitting, key=lambda kind: system.startswith(kind.instructions))


def rebuild(annotation, value):
    try:
        return TypeAdapter(annotation).validate_python(value)
    except ValidationError:
        return value


def blank(kind, values):
    """Empty fields are left out of a request, so they are put back."""
    empty = {name: [] if "list" in str(field.annotation) else "" for name, field in kind.items() if field.is_required()}
    return empty | values


def results_for(seen, answer):
    signature, asked = find_signature(seen.system), json.loads(seen.question)
    shared = {name: field for name, field in signature.input_fields.items() if name != "tasks"}
    given = blank(shared, asked.get("context", {}))
    context = {name: rebuild(field.annotation, given.get(name, field.default)) for name, field in shared.items()}
    (kind,) = signature.input_fields["tasks"].annotation.__args__
    tasks = [
        kind(job=work.get("job", ""), **blank(kind.model_fields, task))
        for work in asked["work"]
        for task in work["tasks"]
    ]
    answers = [(task, answer(signature.__name__, task, context)) for task in tasks]
    return [{"id": task.id, **fields} for task, fields in answers if fields is not None]


def success(dialect, text, finish):
    finish = FINISHES[dialect][finish]
    if dialect == "gemini":
        return {
            "candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": finish}],
            "usageMetadata": {
                "promptTokenCount": INPUT_TOKENS,
                "candidatesTokenCount": OUTPUT_TOKENS - 50,
                "thoughtsTokenCount": 50,
            },
        }
    if dialect == "anthropic":
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": text}] if text else [],
            "stop_reason": finish,
            "usage": {
                "input_tokens": INPUT_TOKENS,
                "cache_read_input_tokens": 0,
                "cache_creation_input_tokens": 0,
                "output_tokens": OUTPUT_TOKENS,
            },
        }
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    }


def failure(seen, fault, wait):
    status, gemini, anthropic, openai, message = REFUSALS[fault]
    message = message.format(key=seen.key)
    if seen.dialect == "anthropic":
        return status, {"type": "error", "error": {"type": anthropic, "message": message}}
    if seen.dialect == "openai":
        return status, {"error": {"message": message, "type": "error", "code": openai}}
    error = {"code": status, "status": gemini, "message": message}
    if status == 429:
        # Gemini words both limits alike; only the quota's id tells them apart.
        quota = f"GenerateRequests{fault.title().replace(' ', '')}PerProjectPerModel-FreeTier"
        error["message"] = "You exceeded your current quota, please check your plan and billing details."
        error["details"] = [
            {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]},
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{wait}s"},
        ]
    return status, {"error": error}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        standin = self.server.standin
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        seen = Seen(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        standin.seen.append(seen)
        fault = standin.faults.pop(0) if standin.faults else standin.always
        if fault == "hang":
            standin.closed.wait()
        elif fault in REFUSALS:
            wait = 7200 if fault == "per day" else standin.wait
            told = {"Retry-After": str(wait)} if fault.startswith("per") and seen.dialect != "gemini" else {}
            self.reply(*failure(seen, fault, standin.wait), told)
        elif fault == "not json":
            self.reply(200, "<html>Please sign in</html>")
        else:
            try:
                finish = fault if fault in ("cut off", "blocked") else "stop"
                self.reply(200, success(seen.dialect, standin.text(seen, fault), finish), drop=fault == "dropped")
            except ModelError:
                self.reply(*failure(seen, "overloaded", 0))

    def reply(self, status, body, headers=None, drop=False):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if drop else data)

    def log_message(self, *args):
        pass


class StandIn:
    """`raw(seen)`, if given, writes the reply's text in place of `answer`."""

    def __init__(self, answer=None, faults=(), always=None, raw=None):
        self.answer, self.faults, self.always, self.raw = answer, list(faults), always, raw
        self.wait = 0
        self.seen = []
        self.closed = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.standin = self

    def url(self, provider="openai"):
        return f"http://127.0.0.1:{self.server.server_port}" + ("" if provider == "gemini" else "/v1")

    def text(self, seen, fault):
        if fault in ("empty", "blocked"):
            return ""
        if self.raw:
            return self.raw(seen)
        results = results_for(seen, self.answer)
        if fault == "missing id":
            results.pop()
        if fault == "invented ids":
            results = [{**result, "id": f"invented-{result['id']}"} for result in results]
        text = to_json({"results": results}).decode()
        return f'<think>Is it {{"results": []}}?</think>\n```json\n{text}\n```' if fault == "thinking" else text

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closed.set()
        self.server.shutdown()
        self.server.server_close()
