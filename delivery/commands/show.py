"""`show`: reopens a past run."""

from pathlib import Path

import click

from delivery.files import UNJUDGED_MARK
from delivery.outcome import json_option, save_files
from delivery.report import print_report
from delivery.terminal import inert, progress, say
from program.settings import load_settings
from program.studio import Studio
from signatures.errors import InputError
from signatures.runs import Status


@click.command("show")
@click.argument("run", default="last")
@click.option("--log", is_flag=True, help="Show the whole rejection log instead of the lesson.")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Write the run's files into this folder.")
@json_option
def command(run: str, log: bool, out: Path | None, as_json: bool) -> None:
    """Print the lesson of RUN: an id, the start of one, or `last`. Its status, tokens and cost go to stderr."""
    studio = Studio(load_settings())
    record = studio.runs.get(run)
    if out:
        if record.status is Status.RUNNING:
            raise InputError(f"Run {record.run_id} is still running, so it has no files yet.")
        for path in save_files(studio, record, out, progress()):
            say(str(path))
    if as_json:
        click.echo(record.model_dump_json())
    elif log:
        print_report(record, full=True)
    elif not out:
        drafts = [UNJUDGED_MARK + attempt.lesson for attempt in record.attempts if not attempt.judged]
        click.echo(inert(record.lesson or "".join(drafts)), nl=False)
        print_report(record.model_copy(update={"attempts": [], "after_cut": None}), stderr=True)
    if record.error:
        say(f"It ended with: {record.error}")
