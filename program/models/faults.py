"""Turns a provider's refusal into one message, and says whether trying again can help."""

import re
from datetime import datetime, timedelta

from program.models.engine import Transient
from program.models.providers import Endpoint
from signatures.errors import ModelError

DAILY = re.compile(r"per[ _-]?day|daily|\b[RT]PD\b", re.IGNORECASE)
NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)
BAD_KEY = re.compile(r"API[ _]key", re.IGNORECASE)
RETIRED = re.compile(r"decommissioned|deprecated|retired|no longer (available|supported)|model_not_found", re.I)
# DSPy's client appends advice for programmers.
CLIENT_ADVICE = re.compile("To fix:|credential came from:")
QUOTED_CHARACTERS = 240


def quote(endpoint: Endpoint, message: str) -> str:
    """The provider's own words on one line. Some providers echo the key, or its two ends."""
    if endpoint.key:
        message = re.sub(rf"(?<![a-z]){re.escape(endpoint.key)}(?![a-z])", "[key]", message)
    message = re.sub(r"\S*\*{4,}\S*", "[key]", CLIENT_ADVICE.split(message)[0])
    words = "".join(letter if letter.isprintable() else " " for letter in message).split()
    return " ".join(words)[:QUOTED_CHARACTERS].rstrip(".")


def refusal(endpoint: Endpoint, status: int, message: str, wait: float | None = None, code: str = "") -> ModelError:
    """`code` is the provider's own name for the error or the quota."""
    name, said, clues = endpoint.name, quote(endpoint, message), f"{message} {code}"
    if status == 402 or NO_CREDIT.search(clues):
        return ModelError(f"The account for {name} has no credit left ({said}). Add credit, or choose another model.")
    if status == 429 and DAILY.search(clues):
        return ModelError(f"The daily quota of {name} is spent. {reset(wait)} Wait, or choose another model.")
    if status == 429:
        return Transient("the rate limit was reached", wait)
    if status in (401, 403) or (status == 400 and BAD_KEY.search(clues)):
        return ModelError(f"{endpoint.host} refused access to {name} ({said}). Check {endpoint.key_name}.")
    if status in (404, 410) or (status == 400 and RETIRED.search(clues)):
        return ModelError(
            f"{endpoint.host} does not offer {name}; it may be retired or misspelled ({said}). "
            "Choose a current model with --model or LESSONPROOF_MODEL."
        )
    if status == 408 or status >= 500:
        return Transient(f"the server failed with HTTP {status} ({said})", wait)
    return ModelError(f"{name} refused the request with HTTP {status} ({said}). Check the model and its settings.")


def reset(wait: float | None) -> str:
    if wait is None:
        return "It resets within 24 hours."
    moment = (datetime.now() + timedelta(seconds=wait)).astimezone()
    hours, minutes = divmod(max(1, round(wait / 60)), 60)
    return f"It resets in {hours} h {minutes} min, at {moment:%H:%M %Z}."
