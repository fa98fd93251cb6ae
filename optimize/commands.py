"""`optimize`: recompiles the writer, lists the compiled programs, and rolls one back."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from delivery.terminal import inert, print_table, progress, say
from memory.programs import Programs
from program.settings import load_settings
from program.studio import Studio, signature_hash

if TYPE_CHECKING:
    from optimize.report import Report

MODEL = click.option("--model", help="`local` or `provider/model`. Each model has its own programs.")


@click.group("optimize", invoke_without_command=True)
@click.option(
    "--cases",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Your own cases, beside the fixtures. They only test the result, unless you add --share.",
)
@click.option("--share", is_flag=True, help="Train on your cases too. Their text may then be in every later prompt.")
@click.option("--budget", type=int, metavar="TASKS", help="The most tasks that a model is given after the judging.")
@MODEL
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@click.pass_context
def optimize(
    context: click.Context, folder: Path | None, share: bool, budget: int | None, model: str | None, as_json: bool
) -> None:
    """Recompile the writer's prompt against the fixtures.

    The result is adopted only if it beats the current program, beyond noise, on topics that it was not trained on.

    \b
    Example:
      lessonproof optimize --cases my-cases/
    """
    if context.invoked_subcommand:
        if folder or share or budget is not None or model or as_json:
            raise click.UsageError(f"Options for `{context.invoked_subcommand}` go after it.")
        return
    if share and not folder:
        raise click.UsageError("--share needs --cases.")
    settings = load_settings(optimize_budget=budget)
    os.environ["TQDM_DISABLE"] = "1"  # DSPy's optimizers draw bars of their own, and have no option against it.
    from optimize.cases import load_cases
    from optimize.compile import compile_writer

    own, studio = load_cases(folder) if folder else [], Studio(settings)
    for line in studio.models.describe(model):
        say(line)
    report = compile_writer(studio, studio.models.runner(progress(), model=model), load_cases(), own, share, model)
    if as_json:
        click.echo(report.model_dump_json())
    else:
        _print(report)


def _print(report: "Report") -> None:
    def figures(*values: float | None) -> list[str]:
        return ["" if value is None else f"{value:.3f}" for value in values]

    cases = [
        [row.id, row.use, str(row.tasks or ""), *figures(row.before, row.after), row.reason] for row in report.cases
    ]
    print_table(["CASE", "USE", "TASKS", "BEFORE", "AFTER", ""], cases)
    click.echo()
    checks = [[name, *figures(change.before, change.after, change.noise)] for name, change in report.checks.items()]
    score = ["Score", *figures(report.before, report.after, report.noise)]
    print_table(["HELD-OUT TOPICS", "BEFORE", "AFTER", "NOISE"], [*checks, score])
    if report.adopted:
        outcome = f"Adopted {report.program} for {report.model}. `lessonproof optimize rollback` undoes this."
    else:
        outcome = f"Nothing was adopted, so runs keep the program {report.program}. {report.reason}"
    click.echo(inert("\n".join(["", *report.changes, outcome])))


@optimize.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def list_programs(as_json: bool) -> None:
    """List the compiled programs, and which are in use."""
    programs = Programs(load_settings().home)
    adopted, rows = programs.adopted(), []
    for name in programs.names():
        program = programs.get(name)
        state = "in use" if adopted.get(program.model) == name else "not in use"
        state = state if program.signatures == signature_hash() else "outdated"
        rows.append({"name": name, "state": state, **program.model_dump(exclude={"format", "signatures", "prompt"})})
    if not rows:
        say("No program has been adopted yet, so runs use the built-in one.")
    elif as_json:
        click.echo("\n".join(map(json.dumps, rows)))
    else:
        print_table([key.upper() for key in rows[0]], [list(map(str, row.values())) for row in rows])


@optimize.command("rollback")
@MODEL
def rollback(model: str | None) -> None:
    """Go back to the program that was in use before the latest one."""
    studio = Studio(load_settings())
    teacher = studio.models.names(model)["teacher"]
    dropped, restored = studio.programs.roll_back(teacher)
    click.echo(inert(f"Rolled back {dropped}. {teacher} now uses the program {restored}."))
