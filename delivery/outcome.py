"""The end of a run: its files, what the terminal shows, and the exit status."""

from pathlib import Path

import click

from delivery.files import DRAFT, default_folder, deliver
from delivery.terminal import inert, progress, say
from program.studio import Studio
from signatures.errors import ModelError, NoSources
from signatures.events import Emit
from signatures.runs import Record, Status

strict_option = click.option("--strict", is_flag=True, help="Exit with status 1 if the lesson has known issues.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the run's record as JSON.")


def save_files(studio: Studio, record: Record, folder: Path | None, emit: Emit, survey: str = "") -> list[Path]:
    """Deliver into `folder`, or else where the run asked, and note the place in its record."""
    folder = (folder or Path(record.request.out or default_folder(record.topic))).absolute()
    paths = deliver(record, folder, emit, survey)
    record.out = str(folder)
    studio.runs.save(record)
    return paths


def exit_status(record: Record, strict: bool) -> int:
    if record.lesson:
        return int(strict and record.status is Status.SHIPPED_WITH_KNOWN_ISSUES)
    return NoSources.exit_code if record.status is Status.NO_SOURCES else ModelError.exit_code


def conclude(studio: Studio, record: Record, as_json: bool, strict: bool, folder: Path | None = None) -> int:
    from delivery.report import print_report

    paths = save_files(studio, record, folder, progress())
    if as_json:
        click.echo(record.model_dump_json())
    else:
        print_report(record)
        for path in paths:
            click.echo(inert(str(path)))
    if record.error:
        say(f"Error: {record.error}")
    if record.error and record.status is not Status.NO_SOURCES:
        draft = f"The unjudged draft is kept as {DRAFT}. " if any(path.name == DRAFT for path in paths) else ""
        say(f"{draft}`lessonproof resume {record.run_id}` goes on from here.")
    return exit_status(record, strict)
