"""`evaluate`: the judge's verdicts on lessons whose defects are known."""

import json
import sys
from pathlib import Path

import click

from signatures.errors import InputError
from signatures.events import Event, Notice


def _notices(event: Event) -> None:
    if isinstance(event, Notice):
        click.echo(event.text, err=True)


@click.command("evaluate")
@click.option(
    "--cases",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Your own cases, in place of the fixtures.",
)
@click.option("--subject", "subjects", multiple=True, help="Only the cases in the folder of this name, such as rag.")
@click.option("--model", help="`local` or `provider/model`.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each case.")
def command(folder: Path | None, subjects: tuple[str, ...], model: str | None, as_json: bool) -> None:
    """Judge TC01 to TC07 on each subject, and print the expected failures beside the actual ones.

    Exits with 1 if any case differs.

    \b
    Example:
      lessonproof evaluate --subject rag
    """
    from optimize.cases import FIXTURES, load_cases
    from program.settings import load_settings
    from program.studio import Studio

    cases = load_cases(folder or FIXTURES)
    known = sorted({case.subject for case in cases})
    if unknown := set(subjects) - set(known):
        raise InputError(f"There is no subject {min(unknown)!r}. Choose from: {', '.join(known)}.")
    cases = [case for case in cases if case.subject in (subjects or known)]
    studio = Studio(load_settings())
    runner = studio.models.runner(_notices, model=model)
    click.echo(f"Judging {len(cases)} cases with {studio.models.names(model)['evaluator']}.", err=True)
    width, exact = max(len(case.id) for case in cases) + 2, 0
    if not as_json:
        click.echo(f"{'case':<{width}}{'expected':<10}{'actual':<14}match")
    for case in cases:
        judgement = studio.evaluator(case=case.case, runner=runner)
        expected, actual = sorted(case.must_fail), [check.id for check in judgement.failed]
        matches = case.is_exact(set(actual))
        exact += matches
        if as_json:
            checks = [check.model_dump(mode="json") for check in judgement.checks]
            row = {"id": case.id, "expected": expected, "actual": actual, "exact": matches, "checks": checks}
            click.echo(json.dumps(row))
        else:
            wanted, got = (",".join(ids) or "pass" for ids in (expected, actual))
            click.echo(f"{case.id:<{width}}{wanted:<9} {got:<13} {'yes' if matches else 'NO'}")
    click.echo(f"{exact} of {len(cases)} exact.", err=as_json)
    sys.exit(int(exact < len(cases)))
