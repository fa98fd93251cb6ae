"""Checks what a run is asked for, and names the folder that a topic gets."""

import os
import re
import unicodedata
from pathlib import Path

from knowledge.readers.encoding import decode
from knowledge.readers.selectors import split_selector
from memory.formats import read_small
from memory.paths import absolute, is_path
from signatures.errors import InputError
from signatures.runs import Request
from signatures.sources import digest

MAX_CHARACTERS = 200
MAX_AUDIENCE_CHARACTERS = 500
MAX_POINTS = 20
MAX_TOPICS = 1_000
_MAX_SLUG_BYTES = 80
_DEVICE_NAME = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")


def clean_topic(topic: str) -> str:
    topic = _line(topic, "The topic", MAX_CHARACTERS)
    if not any(character.isalnum() for character in topic):
        raise InputError("The topic has no letters or digits. Say in words what the lesson is about.")
    return topic


def clean_request(request: Request) -> Request:
    """The same request with tidy text and absolute paths, so it means the same from any folder. Raises InputError."""
    if len(request.must_cover) > MAX_POINTS:
        raise InputError(f"A lesson can be asked to cover at most {MAX_POINTS} points, not {len(request.must_cover)}.")
    return request.model_copy(
        update={
            "topic": clean_topic(request.topic),
            "audience": _line(request.audience, "The audience", MAX_AUDIENCE_CHARACTERS),
            "must_cover": [_line(point, "A point to cover", MAX_CHARACTERS) for point in request.must_cover],
            "sources": list(dict.fromkeys(map(_source, request.sources))),
            "out": request.out and os.path.abspath(os.path.expanduser(request.out)),
        }
    )


def _source(source: str) -> str:
    if not source.strip():
        raise InputError("A source is blank. Give a file, a folder or a URL.")
    found = absolute(source, Path.cwd())
    if is_path(found) and not os.path.exists(split_selector(found)[0]):
        raise InputError(f"There is no file or folder {source}. A source is a file, a folder or an http(s) URL.")
    return found


def _line(text: str, name: str, limit: int) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if not text.strip("\u200b\ufeff "):
        raise InputError(f"{name} is blank. Give it a few words.")
    if len(text) > limit:
        raise InputError(f"{name} has {len(text)} characters, and the limit is {limit}. Shorten it.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise InputError(f"{name} holds control characters or bytes that are not text. Type it again.")
    return text


def same_topic(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def slug(topic: str, distinct: bool = False) -> str:
    """One safe folder name, in the topic's own script. `distinct` adds a hash that tells alike topics apart."""
    text = unicodedata.normalize("NFKC", topic).lower().replace("+", " plus ")
    text = re.sub(r"(?<=\w)#", " sharp ", text)
    name = "-".join("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split())
    short = name.encode()[:_MAX_SLUG_BYTES].decode(errors="ignore").rstrip("-")
    if distinct or short != name or not name or _DEVICE_NAME.fullmatch(name):
        return f"{short or 'lesson'}-{digest(topic.casefold())[:8]}"
    return name


def read_topics(path: Path) -> list[str]:
    """One topic a line. Blank lines, repeats and lines that begin with `# ` are left out."""
    lines = (" ".join(line.split()) for line in decode(read_small(path), str(path)).splitlines())
    topics: dict[str, str] = {}
    for line in lines:
        if line and not re.match(r"#+( |$)", line):
            topics.setdefault(line.casefold(), line)
    if not 0 < len(topics) <= MAX_TOPICS:
        raise InputError(f"{path} holds {len(topics):,} topics. Give between 1 and {MAX_TOPICS:,}, one a line.")
    return list(topics.values())
