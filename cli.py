"""The command line: finds the command, runs it, and turns an expected failure into one message."""

import importlib
import io
import sys
from typing import Any

import click

from signatures.errors import Cancelled, LessonproofError

# Each command is imported only when it is used, and its summary stands here, so that --help is instant.
COMMANDS = {
    "run": ("delivery.commands.run:command", "Write a checked lesson on a topic."),
    "resume": ("delivery.commands.resume:command", "Go on with a run that was stopped."),
    "history": ("delivery.commands.history:command", "List past runs."),
    "show": ("delivery.commands.show:command", "Reopen a past run."),
    "check": ("delivery.commands.check:command", "Judge lessons that you already have."),
    "quiz": ("delivery.commands.quiz:command", "Play a run's quiz."),
    "export": ("delivery.commands.export:command", "Save a run's lesson or quiz in another format."),
    "knowledge": ("delivery.commands.knowledge:command", "Keep a library of documents."),
    "memory": ("delivery.commands.memory:command", "Show or clear the failures that recur."),
    "optimize": ("optimize.commands:optimize", "Recompile the writer against the fixtures."),
    "evaluate": ("optimize.evaluate:command", "Measure the judge on the fixtures."),
    "schedule": ("delivery.commands.schedule:command", "Keep lessons current as their sources change."),
    "serve": ("delivery.commands.serve:command", "Start the web service."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name][0].split(":")
        return getattr(importlib.import_module(module), name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            failure: LessonproofError = Cancelled("Stopped.")
        except LessonproofError as error:
            failure = error
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has left
        except OSError as error:
            failure = LessonproofError(
                ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
            )
        from delivery.terminal import say

        say(str(failure) if isinstance(failure, Cancelled) else f"Error: {failure}")
        raise click.exceptions.Exit(failure.exit_code)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lessonproof")
def cli() -> None:
    """Beginner lessons in which every fact is cited and checked.

    \b
    Example:
      lessonproof run --topic "HTTP redirects" --source redirects.md
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli()


if __name__ == "__main__":
    main()
