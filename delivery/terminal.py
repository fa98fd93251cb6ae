"""Text for the terminal. Whatever came from a user, a source or a model is printed as plain characters."""

import re
import sys
import threading

import click

from program.verdict import all_checks
from signatures.events import Draft, Emit, Event, Judged, Notice, Progress, Step
from signatures.runs import Attempt, Usage

# Control characters, which start every terminal escape, and the marks that reorder text.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_CLEAR_LINE = "\r\x1b[K"


def inert(text: str) -> str:
    return _CONTROL.sub("", text)


def say(text: str) -> None:
    """An aside, on stderr."""
    click.echo(inert(text), err=True)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """Plain columns that are never shortened, so that ids can be copied and lines can be searched."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        click.echo(inert("  ".join(map(str.ljust, row, widths))).rstrip())


def cost(usage: Usage) -> str:
    if usage.cost is None:
        return "unknown"
    return f"${usage.cost:.4f}" if usage.cost else "$0"


def verdicts(attempt: Attempt) -> str:
    return "  ".join(f"{check.id} {check.status}" for check in all_checks(attempt))


class _Printer:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.live = sys.stderr.isatty()
        self.counting = False
        self.shown: dict[str, int] = {}

    def __call__(self, event: Event) -> None:
        with self.lock:
            if self.counting:
                click.echo(_CLEAR_LINE, err=True, nl=False)
                self.counting = False
            match event:
                case Notice():
                    say(event.text)
                case Step():
                    click.secho(f"» {inert(event.text)}", bold=True, err=True)
                case Draft():
                    for line in inert(event.text).splitlines():
                        click.secho(f"  draft │ {line}", dim=True, err=True)
                case Judged():
                    say(f"  Attempt {event.attempt.number}: {verdicts(event.attempt)}")
                case Progress():
                    self.count(event)

    def count(self, event: Progress) -> None:
        line = f"  {inert(event.label)}: {event.done} of {event.total}"
        if self.live:
            self.counting = event.done < event.total
            if self.counting:
                click.echo(line, err=True, nl=False)
        # A log gets a line for each quarter, not for each item.
        elif (quarter := 4 * event.done // max(event.total, 1)) != self.shown.get(event.label):
            self.shown[event.label] = quarter
            say(line)


def progress() -> Emit:
    """A listener that prints a run's events on stderr."""
    return _Printer()
