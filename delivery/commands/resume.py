"""`resume`: goes on with a run that was stopped."""

import sys
from pathlib import Path

import click

from delivery.files import check_writable, default_folder
from delivery.outcome import conclude, json_option, strict_option
from delivery.terminal import progress, say
from memory.runs import UNFINISHED
from program.settings import load_settings
from program.studio import Studio
from signatures.errors import InputError
from signatures.runs import Record

_RECENT = 50


@click.command("resume")
@click.argument("run", required=False)
@click.option("--model", help="Go on with another model.")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Write the files here instead.")
@strict_option
@json_option
def command(run: str | None, model: str | None, out: Path | None, strict: bool, as_json: bool) -> None:
    """Go on with RUN, or with the latest unfinished run. No model call is repeated."""
    studio = Studio(load_settings())
    record = studio.runs.get(run) if run else _latest_unfinished(studio)
    folder = out or Path(record.request.out or default_folder(record.topic))
    check_writable(folder)
    from delivery.review import review
    from program.pipeline import resume_lesson

    record = resume_lesson(studio, record.run_id, progress(), review=review, model=model)
    sys.exit(conclude(studio, record, as_json, strict, folder))


def _latest_unfinished(studio: Studio) -> Record:
    for record in studio.runs.list(_RECENT):
        # One that was killed between its last step and its files counts too.
        if record.status in UNFINISHED or (record.lesson and record.request.out and not record.out):
            say(f"Resuming run {record.run_id}: {record.topic}")
            return record
    raise InputError("No recent run is unfinished. `lessonproof history` lists the runs.")
