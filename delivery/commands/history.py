"""`history`: lists past runs."""

from datetime import datetime

import click

from delivery.terminal import cost, print_table, say
from memory.runs import Runs
from program.settings import load_settings

_SUMMARY = {"run_id", "status", "topic", "started", "usage", "models", "program", "out", "error"}


@click.command("history")
@click.option("--limit", type=click.IntRange(1, 100_000), default=20, show_default=True, help="How many runs.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def command(limit: int, as_json: bool) -> None:
    """List past runs, newest first, with their tokens and cost."""
    records = Runs(load_settings().home).list(limit)
    if not records:
        say("No runs yet. Start one with `lessonproof run --topic ...`.")
    elif as_json:
        for record in records:
            click.echo(record.model_dump_json(include=_SUMMARY))
    else:
        print_table(
            ["RUN", "STARTED", "STATUS", "TOKENS IN", "OUT", "COST", "TOPIC"],
            [
                [
                    record.run_id,
                    f"{datetime.fromisoformat(record.started).astimezone():%Y-%m-%d %H:%M}" if record.started else "",
                    record.status,
                    f"{record.usage.input_tokens:,}",
                    f"{record.usage.output_tokens:,}",
                    cost(record.usage),
                    record.topic,
                ]
                for record in records
            ],
        )
