"""lessons.toml: the lessons to keep current. People edit it too, so their comments and layout are kept."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import BaseModel, ConfigDict, Field, field_validator

from memory.atomic import write_files
from memory.formats import load, read_small
from memory.locks import hold
from memory.paths import absolute
from signatures.errors import InputError
from signatures.lesson import DEFAULT_AUDIENCE
from signatures.runs import Request

FILE_NAME = "lessons.toml"
DAILY = "0 6 * * *"
_NAMED = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_NEW_FILE = "# The lessons that `lessonproof schedule` keeps current. Relative paths start at this file.\nformat = 1\n"


class Subscription(BaseModel):
    model_config = ConfigDict(extra="forbid")

    topic: str
    sources: list[str] = []
    out: str = Field(min_length=1)
    audience: str = DEFAULT_AUDIENCE
    must_cover: list[str] = []
    model: str | None = None
    web: bool = True
    quiz: bool = True
    cron: str = DAILY
    timezone: str = "UTC"

    @field_validator("sources", "must_cover", mode="before")
    @classmethod
    def one_or_many(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("cron")
    @classmethod
    def fires(cls, cron: str) -> str:
        expression = _NAMED.get(cron.strip().lower(), cron)
        try:
            if len(expression.split()) != 5:
                raise CronSimError("wrong number of fields")
            next(CronSim(expression, datetime.now(UTC)))
        except (CronSimError, StopIteration) as error:
            raise ValueError(
                f"{cron!r} names no time ({str(error).lower() or 'it never comes'}). "
                f"Write minute, hour, day, month and weekday, such as {DAILY!r}."
            ) from None
        return expression

    @field_validator("timezone")
    @classmethod
    def exists(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{name!r} is not a time zone. Use a name such as 'Europe/Berlin' or 'UTC'.") from None
        return name

    def next_after(self, moment: datetime) -> datetime:
        """In UTC. When clocks change, a fixed time that is skipped or repeated still comes exactly once."""
        times = (time.astimezone(UTC) for time in CronSim(self.cron, moment.astimezone(ZoneInfo(self.timezone))))
        return next(time for time in times if time > moment.astimezone(UTC))

    def local(self, moment: datetime) -> str:
        return f"{moment.astimezone(ZoneInfo(self.timezone)):%Y-%m-%d %H:%M}"

    def request(self) -> Request:
        """Without `out`: only the daily job may decide that a new lesson replaces the one that is there."""
        return Request(**self.model_dump(exclude={"out", "cron", "timezone"}))


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int = 1
    lesson: list[Subscription] = []


class Subscriptions:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()

    def read(self) -> list[Subscription]:
        """With absolute paths."""
        return self._parse(self._text())

    def add(self, subscription: Subscription) -> None:
        """Its paths are written as given. It replaces a subscription that has the same folder."""
        import tomlkit
        from tomlkit.items import AoT

        shown = {"cron", "timezone", *subscription.model_dump(exclude_defaults=True)}
        fields = subscription.model_dump(include=shown)
        with self._editing() as (document, folders):
            if not isinstance(lessons := document.get("lesson"), AoT):
                # Missing, or written inline as `lesson = [...]`.
                inline, lessons = document.pop("lesson", []), tomlkit.aot()
                for entry in inline:
                    lessons.append(entry.unwrap())
                document.append("lesson", lessons)
            if (folder := absolute(subscription.out, self.path.parent)) in folders:
                entry = lessons[folders.index(folder)]
                entry.update(fields)
                for key in set(entry) - set(fields):
                    del entry[key]
            else:
                entry = tomlkit.item(fields)
                lessons.append(entry)
                entry.trivia.indent = "\n"

    def remove(self, subscription: Subscription) -> None:
        with self._editing() as (document, folders):
            if subscription.out in folders:
                if len(folders) == 1:
                    del document["lesson"]
                else:
                    del document["lesson"][folders.index(subscription.out)]

    @contextmanager
    def _editing(self) -> Iterator[tuple[Any, list[str]]]:
        import tomlkit

        lock = self.path.with_name(f".{self.path.name}.lock")
        with hold(lock, 30, f"Another process is changing {self.path}. Try again."):
            text = self._text()
            folders = [subscription.out for subscription in self._parse(text)]
            document = tomlkit.parse(text)
            yield document, folders
            text = tomlkit.dumps(document)
            self._parse(text)
            write_files(self.path.parent, {self.path.name: text})

    def _text(self) -> str:
        try:
            return read_small(self.path).decode("utf-8-sig") if self.path.exists() else _NEW_FILE
        except UnicodeDecodeError:
            raise InputError(f"{self.path} is not UTF-8 text, which TOML requires. Save it as UTF-8.") from None

    def _parse(self, text: str) -> list[Subscription]:
        try:
            subscriptions = load(_File, tomllib.loads(text), self.path).lesson
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{self.path} is not valid TOML: {error}.") from None
        taken: dict[str, int] = {}
        for number, subscription in enumerate(subscriptions, 1):
            subscription.out = absolute(subscription.out, self.path.parent)
            subscription.sources = [absolute(source, self.path.parent) for source in subscription.sources]
            if (first := taken.setdefault(subscription.out, number)) != number:
                raise InputError(f"{self.path}: lessons {first} and {number} share the folder {subscription.out}.")
        return subscriptions
