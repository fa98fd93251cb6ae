"""`run`: writes a lesson, or one for each line of a file."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from delivery.files import OUTPUT, check_writable, default_folder
from delivery.outcome import conclude, json_option, strict_option
from delivery.terminal import progress, say
from program.settings import load_settings
from program.studio import Studio
from program.topics import clean_request, read_topics
from signatures.errors import InputError
from signatures.lesson import DEFAULT_AUDIENCE
from signatures.runs import Record, Request


@click.command("run")
@click.option("--topic", help="What the lesson is about. Asked for on a terminal if not given.")
@click.option("--topics", type=click.Path(path_type=Path), metavar="FILE", help="A text file with one topic a line.")
@click.option("--source", "sources", multiple=True, metavar="PATH|URL", help="A file, folder or page to teach from.")
@click.option(
    "--audience", default=DEFAULT_AUDIENCE, help="Who will read it. By default, a beginner with limited English."
)
@click.option("--must-cover", multiple=True, help="A point that the lesson has to cover.")
@click.option("--model", help="`local` or `provider/model`.")
@click.option("--out", metavar="DIR", help="Where the files go.  [default: output/<topic>]")
@click.option("--no-web", is_flag=True, help="Never search the web.")
@click.option("--no-quiz", is_flag=True, help="Write no quiz.")
@click.option("--review", is_flag=True, help="Approve, edit or send back the lesson before it is saved.")
@strict_option
@json_option
def command(
    topic: str | None,
    topics: Path | None,
    no_web: bool,
    no_quiz: bool,
    review: bool,
    strict: bool,
    as_json: bool,
    **asked: Any,
) -> None:
    """Write a checked lesson on a topic. --source and --must-cover can be repeated.

    \b
    Example:
      lessonproof run --topic "HTTP redirects" --source redirects.md
    """
    if topics and topic is not None:
        raise click.UsageError("Give --topic or --topics, not both.")
    if not topics and topic is None:
        if not sys.stdin.isatty():
            raise click.UsageError("Give a topic with --topic, or a file of topics with --topics.")
        topic = click.prompt("Topic", err=True)
    studio = Studio(load_settings())
    request = Request(topic=topic or "", web=not no_web, quiz=not no_quiz, **asked)
    if not topics:
        request = clean_request(request)
        record = _run(studio, request, Path(request.out or default_folder(request.topic)), review)
        sys.exit(conclude(studio, record, as_json, strict))
    sys.exit(_run_many(studio, request, read_topics(topics), review, as_json, strict))


def _run(studio: Studio, request: Request, folder: Path, review: bool) -> Record:
    check_writable(folder)
    from delivery.review import review as ask
    from program.pipeline import run_lesson

    request = request.model_copy(update={"out": str(folder)})
    return run_lesson(studio, request, progress(), review=ask if review else None)


def _run_many(studio: Studio, shared: Request, topics: list[str], review: bool, as_json: bool, strict: bool) -> int:
    """Each topic gets a folder under --out. The exit status is the highest of them all."""
    shared = clean_request(shared.model_copy(update={"topic": "every topic"}))
    root = Path(shared.out or OUTPUT)
    check_writable(root)
    results = []
    for number, topic in enumerate(topics, 1):
        say(f"Topic {number} of {len(topics)}: {topic[:200]}")
        try:
            request = clean_request(shared.model_copy(update={"topic": topic}))
            record = _run(studio, request, default_folder(request.topic, root), review)
            results.append((conclude(studio, record, as_json, strict), str(record.status), topic))
        except InputError as error:
            say(f"Error: {error}")
            if as_json:
                click.echo(json.dumps({"topic": topic, "status": "REFUSED", "lesson": None, "error": str(error)}))
            results.append((error.exit_code, "REFUSED", topic))
    say("\n" + "\n".join(f"{status:<26}{topic[:200]}" for _, status, topic in results))
    return max(code for code, _, _ in results)
