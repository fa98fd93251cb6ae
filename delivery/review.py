"""--review: shows a lesson and its findings, and asks what to do with it."""

import click

from delivery.report import print_report
from delivery.terminal import say
from program.steps import Revision, check_revision
from signatures.errors import Cancelled, InputError
from signatures.runs import Record


def review(record: Record) -> Revision:
    say(f"\n{record.lesson}")
    latest = [attempt for attempt in record.attempts if attempt.number == record.best_attempt and not record.after_cut]
    print_report(record.model_copy(update={"attempts": latest}), full=True, stderr=True)
    while True:
        try:
            if revision := _ask(record.lesson or ""):
                return check_revision(revision)
        except click.Abort:
            raise Cancelled("Stopped.") from None
        except (InputError, click.ClickException, UnicodeDecodeError) as error:
            say(str(error))


def _ask(lesson: str) -> Revision | None:
    choices = click.Choice(["a", "e", "n", "q"], case_sensitive=False)
    match click.prompt("(a)pprove, (e)dit, send back with a (n)ote, or (q)uit", type=choices, err=True):
        case "a":
            return Revision()
        case "n":
            note = click.prompt("What should change?", err=True).strip()
            return Revision(note=note) if note else None
        case "e":
            edited = click.edit(lesson, extension=".md", require_save=False)
            if edited != lesson:
                return Revision(edited=edited or "")
            say("Nothing was changed.")
            return None
    raise click.Abort
