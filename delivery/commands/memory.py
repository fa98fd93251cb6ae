"""`memory`: shows or clears the failure patterns that recur."""

import json

import click

from delivery.terminal import print_table, say
from memory.failures import MOST_RECURRING, Failures
from program.settings import load_settings


@click.command("memory")
@click.argument("action", type=click.Choice(["show", "clear"]), default="show")
@click.option("--clear", is_flag=True, help="The same as `memory clear`.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def command(action: str, clear: bool, as_json: bool) -> None:
    """Show or clear the failures that recur. The writer is warned of the first five on every run."""
    failures = Failures(load_settings().home)
    if clear or action == "clear":
        failures.clear()
        say("Memory is cleared.")
        return
    rows = [
        {
            "pattern": pattern.value,
            "check": pattern.check,
            "count": count,
            "in_prompt": rank < MOST_RECURRING,
            "advice": pattern.advice,
        }
        for rank, (pattern, count) in enumerate(failures.counts().items())
    ]
    if not rows:
        say("No failures are remembered yet.")
    elif as_json:
        click.echo("\n".join(map(json.dumps, rows)))
    else:
        cells = [
            [("yes" if cell else "") if isinstance(cell, bool) else str(cell) for cell in row.values()] for row in rows
        ]
        print_table(["PATTERN", "CHECK", "RUNS", "IN PROMPT", "ADVICE"], cells)
