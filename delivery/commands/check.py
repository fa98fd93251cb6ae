"""`check`: a linter for lessons, whoever wrote them."""

import sys
from pathlib import Path
from typing import Any

import click

from signatures.checks import SIX

KNOWN = (*SIX, "QUIZ")


def _ids(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    ids = " ".join(values).replace(",", " ").upper().split()
    if values and (not ids or set(ids) - set(KNOWN)):
        raise click.BadParameter(f"choose from {', '.join(KNOWN)}, as in --only C2,C3")
    return tuple(ids)


@click.command("check")
@click.argument("lessons", nargs=-1, type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--source", "sources", multiple=True, metavar="PATH|URL", help="What the lesson must agree with.")
@click.option("--topic", default="", help="What the lesson is about.  [default: its title]")
@click.option("--audience", default="", help="Who will read it. By default, a beginner with limited English.")
@click.option("--must-cover", multiple=True, help="A point that the lesson has to cover.")
@click.option("--only", multiple=True, callback=_ids, metavar="C1,C2", help="Run only these checks.")
@click.option("--model", help="`local` or `provider/model`.")
@click.option("--no-web", is_flag=True, help="Fetch no source from the web.")
@click.option(
    "--batch",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    metavar="FILE.jsonl",
    help='Rows of {"id", "topic", "lesson", "sources", "quiz"}.',
)
@click.option("--json", "as_json", is_flag=True, help='Print one {"id", "checks"} line for each lesson.')
def command(lessons: tuple[Path, ...], batch: Path | None, as_json: bool, **options: Any) -> None:
    """Judge lessons in Markdown or plain text, each of up to 10,000 words. Exits with 1 if a check fails.

    C1 needs sources: those given with --source, or those of a proof.json beside the lesson.

    \b
    Example:
      lessonproof check docs/*.md --source handbook.pdf
    """
    if bool(lessons) == bool(batch):
        raise click.UsageError("Give lesson files or --batch, but not both.")
    if "QUIZ" in options["only"] and not batch:
        raise click.UsageError("QUIZ checks the quizzes in --batch rows.")
    from delivery.checking import Checker, Options

    checker = Checker(Options(**options), as_json)
    sys.exit(checker.batch(batch) if batch else checker.files(lessons))
