"""`export`: saves a lesson as a handout, an answer key, a Moodle quiz or an Anki deck."""

import sys
from pathlib import Path

import click

from delivery.exports.formats import FORMATS, available, export


@click.command("export")
@click.argument("target", metavar="[RUN_OR_FOLDER]", default="last")
@click.option("--format", "formats", type=click.Choice(list(FORMATS)), multiple=True, help="Repeatable. [default: all]")
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="[default: exports/ in the lesson's folder]"
)
@click.option("--force", is_flag=True, help="Export an edit even if it fails the accuracy check.")
@click.option("--no-web", is_flag=True, help="Fetch no source from the web to judge an edit.")
def command(target: str, formats: tuple[str, ...], out: Path | None, force: bool, no_web: bool) -> None:
    """Export a run (an id, the start of one, or `last`) or an output folder. An edited lesson.md is judged first.

    \b
    Example:
      lessonproof export output/http-redirects --format handout --format gift
    """
    from delivery.exports.edits import judge_edit, locate, new_errors
    from delivery.files import check_writable, default_folder
    from delivery.terminal import inert, progress, say
    from memory.atomic import write_files
    from program.settings import load_settings
    from program.studio import Studio

    studio = Studio(load_settings())
    delivered, folder = locate(studio, target)
    out = out or (folder or default_folder(delivered.topic)) / "exports"
    check_writable(out)
    record = judge_edit(studio, delivered, folder, progress(), web=not no_web) if folder else delivered
    if (errors := new_errors(delivered, record)) and not force:
        for finding in errors:
            say(f"line {finding.line}: “{finding.quote}” {finding.reason}")
        say("The edit fails the accuracy check, so nothing was exported. Correct it, or pass --force.")
        sys.exit(1)
    # With nothing available, asking for everything gives the message that says why.
    files = {file: export(record, file) for name in formats or available(record) or FORMATS for file in FORMATS[name]}
    write_files(out, files)
    for issue in record.known_issues:
        say(f"Known issue, which the exports do not show: {issue}")
    for file in files:
        click.echo(inert(str(out / file)))
